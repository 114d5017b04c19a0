# What kernlab's and e1071's support vector machines share.

# One constant column would switch scaling off for every column, so only the others are scaled.
scalable <- function(scale, x) {
  constant <- if (!is.null(x) && any(scale)) is_constant(x)
  if (any(constant)) scale & !constant else scale
}

# Both tools take factors only through a formula.
svm_call <- function(tool, args, data, scale_name) {
  if (is.numeric(data$y) && length(data$y) && all(data$y == data$y[1])) {
    refuse("An SVM needs a y that varies; every value is ", data$y[1], ".")
  }
  if (isTRUE(args$type %in% c("nu-svc", "nu-classification"))) check_nu(args$nu, data)
  args[[scale_name]] <- scalable(otherwise(args[[scale_name]], TRUE), data$x)
  inputs <- if (is.data.frame(data$x)) alist(y ~ ., data = cbind(x, y)) else alist(x, y)
  extend(as.call(c(tool, inputs)), by_class(args, "class.weights", data))
}

fit_svm <- function(call, data) {
  if (is.data.frame(data$x)) data$x <- with_plain_names(data$x)
  eval(call, data, globalenv())
}

under_own_names <- function(terms, x) reading_from(terms, lapply(names(x), as.name))

check_type <- function(type, y, classifying, regressing = NULL) {
  valid <- if (is.factor(y)) classifying else regressing
  if (!is.null(type) && !type %in% valid) refuse("`type` must be one of ", quoted(valid), "; got ", quoted(type), ".")
}
