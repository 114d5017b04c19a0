# Partial least squares: pls::plsr for numbers, caret::plsda for classes. `at` is the number of components.

packages <- "pls"

accepted <- function(args, data) {
  validation <- setdiff(argument_names(pls:::mvrCv), c("X", "Y"))
  c(argument_names(pls::mvr), validation, if (is.factor(data$y)) c("probMethod", "prior"))
}

model_call <- function(args, data) {
  args$ncomp <- max(args$ncomp)
  if (isTRUE(args$scale)) check_scalable(data$x)
  call <- if (is.factor(data$y)) quote(caret::plsda(x, y)) else quote(pls::plsr(y ~ x))
  extend(call, by_class(args, "prior", data))
}

fit_model <- function(call, data, args) {
  fit <- eval(call, data, globalenv())
  fit$model$x <- NULL
  fit$terms <- attr(fit$model, "terms") <- detached(fit$terms)
  fit
}

predict_model <- function(fit, x, type, at) {
  if (type == "response") return(stats::predict(fit, x, ncomp = at))
  unlist(lapply(at, function(ncomp) as.double(caret:::predict.plsda(fit, x, ncomp = ncomp, type = type))))
}

describe_model <- function(fit, at) {
  table <- matrix(pls:::coef.mvr(fit, ncomp = at, intercept = TRUE), ncol = length(fit$Ymeans))
  components <- seq_len(at)
  list(
    intercept = table[1, ], coef = t(table[-1, , drop = FALSE]),
    x_loadings = fit$loadings[, components, drop = FALSE], x_scores = fit$scores[, components, drop = FALSE]
  )
}

print_model <- function(fit, at) summary(`class<-`(fit, "mvr"))

portable <- function(fit, at, origins) {
  fit$ncomp <- at
  if (!inherits(fit, "plsda")) fit$terms <- reading_matrix_from(fit$terms, origins)
  fit
}

recognise <- function(fit) {
  if (!inherits(fit, "mvr")) return(NULL)
  kinds <- attr(fit$terms, "dataClasses")[-1]
  one_matrix <- length(kinds) == 1 && startsWith(kinds, "nmatrix")
  settings <- list(ncomp = fit$ncomp, scale = !is.null(fit$scale), method = fit$method)
  xlevels <- if (!one_matrix && !is.null(fit$model)) stats::.getXlevels(fit$terms, fit$model)
  c(
    list(family = "Pls", classes = fit$obsLevels, settings = settings, responses = length(fit$Ymeans)),
    if (one_matrix) list(columns = column_names(t(fit$loadings))) else formula_columns(fit$terms, xlevels)
  )
}
