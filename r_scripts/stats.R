# stats::lm and stats::glm. The columns enter as one matrix, as a formula of thousands of terms is slow or fails.

packages <- "stats"

accepted <- function(args, data) {
  if (is.null(args$link)) c(argument_names(stats::lm), "tol") else argument_names(stats::glm, stats::glm.control)
}

model_call <- function(args, data) {
  args$weights <- weights_symbol(data)
  if (!is.factor(data$y)) return(extend(quote(lm(y ~ x, model = FALSE)), args))
  if (!is.null(args$method) || !is.null(args$family)) refuse("glm's `family` and `method` are fixed; set `link`.")
  family <- bquote(binomial(link = .(otherwise(args$link, "logit"))))
  extend(bquote(glm(y ~ x, family = .(family), model = FALSE)), without(args, "link"))
}

fit_model <- function(call, data, args) {
  fit <- eval(call, data, globalenv())
  names(fit$coefficients) <- c("(Intercept)", column_names(data$x))
  fit$terms <- detached(fit$terms)
  fit[c("formula", "data")] <- NULL
  fit
}

outputs <- function(fit) c("class", "prob", "link")

predict_model <- function(fit, x, type, at) {
  if (is.matrix(x)) {
    x <- stats::setNames(list(x), all.vars(fit$terms[[3]]))
    attr(fit$terms, "predvars") <- NULL # `portable` may have pointed them at single columns
  }
  values <- stats::predict(fit, x, type = if (type == "link") "link" else "response")
  switch(type, class = 1 + (values > 0.5), prob = cbind(1 - values, values), values)
}

describe_model <- function(fit, at) {
  coefficients <- stats::coef(fit)
  if (!attr(fit$terms, "intercept")) coefficients <- c(0, coefficients)
  list(intercept = coefficients[1], coef = t(coefficients[-1]))
}

print_model <- function(fit, at) print(summary(fit))

portable <- function(fit, at, origins) `[[<-`(fit, "terms", reading_matrix_from(fit$terms, origins))

recognise <- function(fit) {
  if (!inherits(fit, "lm") || inherits(fit, "mlm")) return(NULL)
  classes <- NULL
  if (isTRUE(fit$family$family %in% c("binomial", "quasibinomial"))) {
    y <- if (!is.null(fit$model)) stats::model.response(fit$model)
    if (nlevels(y) > 2) refuse("A glm model must have two classes; this one was given ", nlevels(y), ".")
    classes <- if (is.factor(y)) levels(y) else if (is.logical(y)) c("FALSE", "TRUE") else c("0", "1")
  }
  kinds <- attr(fit$terms, "dataClasses")[all.vars(fit$terms[[3]])]
  known <- formula_columns(fit$terms, fit$xlevels)
  if (length(kinds) == 1 && isTRUE(startsWith(kinds, "nmatrix"))) {
    known <- list(columns = substring(setdiff(names(fit$coefficients), "(Intercept)"), nchar(names(kinds)) + 1))
  }
  c(list(family = "Stats", classes = classes, settings = list(link = fit$family$link)), known)
}
