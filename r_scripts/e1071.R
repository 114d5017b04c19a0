# e1071::svm.

packages <- "e1071"

accepted <- function(args, data) argument_names(e1071:::svm.default)

model_call <- function(args, data) {
  check_type(args$type, data$y, c("C-classification", "nu-classification"), c("eps-regression", "nu-regression"))
  svm_call(quote(e1071::svm), args, data, "scale")
}

fit_model <- function(call, data, args) {
  fit <- fit_svm(call, data)
  if (is.data.frame(data$x)) fit$terms <- under_own_names(fit$terms, data$x)
  fit
}

outputs <- function(fit) c("class", "pairs", if (fit$compprob) "prob")

# libsvm orders classes by first appearance in the training rows; `labels` holds that order.
predict_model <- function(fit, x, type, at) {
  values <- stats::predict(fit, x, decision.values = type == "pairs", probability = type == "prob")
  switch(type,
    prob = attr(values, "probabilities")[, order(fit$labels)],
    pairs = favouring_later_levels(attr(values, "decision.values"), fit$labels),
    values
  )
}

favouring_later_levels <- function(decisions, labels) {
  pairs <- matrix(labels[utils::combn(length(labels), 2)], nrow = 2)
  signed <- decisions * rep(sign(pairs[1, ] - pairs[2, ]), each = nrow(decisions))
  signed[, order(pmin(pairs[1, ], pairs[2, ]), pmax(pairs[1, ], pairs[2, ]))]
}

describe_model <- function(fit, at) list(gamma = fit$gamma, support = fit$index - 1)

print_model <- function(fit, at) print(summary(fit))

recognise <- function(fit) {
  if (!inherits(fit, "svm")) return(NULL)
  if (fit$type == 2) refuse("An e1071 model must classify or regress; this one detects novelties.")
  kernel <- c("linear", "polynomial", "radial", "sigmoid")[fit$kernel + 1]
  settings <- c(list(kernel = kernel, probability = fit$compprob), fit[c("cost", "gamma", "degree", "coef0", "nu")])
  c(
    list(family = "E1071", classes = if (fit$type < 2) fit$levels, settings = settings),
    if (is.null(fit$terms)) list(columns = column_names(fit$SV)) else formula_columns(fit$terms, fit$xlevels)
  )
}
