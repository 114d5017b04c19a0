# kernlab::ksvm.

packages <- "kernlab"

kernels <- c("rbfdot", "polydot", "tanhdot", "vanilladot", "laplacedot", "besseldot", "anovadot", "splinedot")

# Some callers run whatever function the name stands for, so it must be one of kernlab's kernels.
kernel_arguments <- function(kernel) {
  if (!isTRUE(kernel %in% kernels)) refuse("`kernel` must be one of ", quoted(kernels), "; got ", quoted(kernel), ".")
  argument_names(getExportedValue("kernlab", kernel))
}

accepted <- function(args, data) s4_argument_names(methods::getMethod(kernlab::ksvm, "matrix"))

model_call <- function(args, data) {
  check_type(args$type, data$y, c("C-svc", "nu-svc", "C-bsvc"), c("eps-svr", "nu-svr", "eps-bsvr"))
  kernel <- otherwise(args$kernel, "rbfdot")
  kpar <- args[intersect(kernel_arguments(kernel), names(args))]
  automatic <- kernel %in% c("rbfdot", "laplacedot") && !length(kpar)
  args <- without(args, "sigma", "degree", "scale", "offset")
  args$kpar <- otherwise(args$kpar, if (automatic) "automatic" else kpar)
  svm_call(quote(kernlab::ksvm), args, data, "scaled")
}

fit_model <- function(call, data, args) {
  fit <- fit_svm(call, data)
  if (is.data.frame(data$x)) fit@terms <- under_own_names(fit@terms, data$x)
  fit
}

outputs <- function(fit) {
  c("class", if (fit@type %in% c("C-svc", "nu-svc", "C-bsvc")) "pairs", if (!is.null(fit@prob.model[[1]])) "prob")
}

predict_model <- function(fit, x, type, at) {
  # kernlab mangles the probabilities of a single row.
  if (type == "prob" && nrow(x) == 1) return(predict_model(fit, x[c(1, 1), , drop = FALSE], type)[1, ])
  values <- kernlab::predict(fit, x, type = switch(type, prob = "probabilities", pairs = "decision", "response"))
  if (type == "class") match(values, fit@lev) else values
}

describe_model <- function(fit, at) {
  list(sigma = kernlab::kpar(kernlab::kernelf(fit))$sigma, support = fit@SVindex - 1)
}

print_model <- function(fit, at) methods::show(fit)

recognise <- function(fit) {
  if (!identical(as.vector(class(fit)), "ksvm")) return(NULL)
  need(packages)
  if (fit@type == "one-svc") refuse("A ksvm model must classify or regress; this one detects novelties.")
  names <- colnames(if (is.list(fit@xmatrix)) fit@xmatrix[[1]] else fit@xmatrix)
  kernel <- sub("kernel$", "dot", class(fit@kernelf)[1])
  settings <- c(list(kernel = kernel, type = fit@type), fit@kernelf@kpar, fit@param)
  c(
    list(family = "Ksvm", classes = if (endsWith(fit@type, "svc")) as.character(fit@lev), settings = settings),
    if (is.null(fit@terms)) list(columns = names) else formula_columns(fit@terms, levels_from_dummies(fit@terms, names))
  )
}

# ksvm keeps no levels, only its 0/1 columns' names. NA stands for a first level, which has no column.
levels_from_dummies <- function(terms, dummies) {
  kinds <- attr(terms, "dataClasses")[-1]
  factors <- names(kinds)[kinds %in% c("factor", "character", "ordered")]
  prefixes <- make.names(vapply(names(kinds), function(name) deparse(as.name(name), backtick = TRUE), ""))
  owner <- vapply(dummies, function(dummy) which.max(startsWith(dummy, prefixes) * nchar(prefixes)), 1L)
  sapply(factors, simplify = FALSE, function(name) {
    position <- match(name, names(kinds))
    levels <- substring(dummies[owner == position], nchar(prefixes[position]) + 1)
    if (name == factors[1]) return(levels)
    if (kinds[[name]] == "ordered") rep(NA_character_, length(levels) + 1) else c(NA, levels)
  })
}
