# CVST's kernel ridge regression and nu-SVM, as they are: no intercept, no centring, no scaling.

packages <- c("kernlab", "CVST")

ksvm <- script_named("kernlab")

accepted <- function(args, data) ksvm$kernel_arguments(args$kernel)

model_call <- function(args, data) {
  if (!"sigma" %in% accepted(args)) args$sigma <- NULL
  check_nu(args$nu, data)
  learner <- if (is.factor(data$y)) quote(CVST::constructSVMLearner()) else quote(CVST::constructKRRLearner())
  bquote(.(learner)$learn(CVST::constructData(x, y), .(args)))
}

# CVST looks for kernlab's and Matrix's functions on the search path.
attach_cvst <- function() library(CVST)

fit_model <- function(call, data, args) {
  attach_cvst()
  eval(call, data, globalenv())
}

outputs <- ksvm$outputs

predict_model <- function(fit, x, type, at) {
  if (isS4(fit)) return(ksvm$predict_model(fit, x, type))
  attach_cvst()
  CVST::constructKRRLearner()$predict(fit, CVST::constructData(x, numeric(nrow(x))))
}

describe_model <- function(fit, at) if (isS4(fit)) ksvm$describe_model(fit) else list(dual_coef = as.double(fit$alpha))

print_model <- function(fit, at) {
  if (isS4(fit)) return(ksvm$print_model(fit))
  methods::show(fit$kernel)
  cat("Dual weights of", nrow(fit$data), "training rows:\n")
  print(summary(as.double(fit$alpha)))
}

recognise <- function(fit) {
  if (!is.list(fit) || !identical(names(fit), c("data", "kernel", "alpha"))) return(NULL)
  list(family = "Cvst", columns = column_names(fit$data), settings = fit$kernel@kpar)
}
