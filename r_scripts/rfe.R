# caret::rfe, ranking by one of caret's sets of functions, or by any caret method at given settings.

packages <- "caret"

rankers <- list(
  rfFuncs = "randomForest", lmFuncs = "stats", lrFuncs = "stats",
  ldaFuncs = "MASS", nbFuncs = "klaR", treebagFuncs = "ipred"
)

accepted <- function(args, data) {
  forest <- identical(args$functions, "rfFuncs") && is.null(args$learner)
  c("maximize", "p", if (forest) setdiff(argument_names(randomForest:::randomForest.default), "importance"))
}

model_call <- function(args, data) {
  if (!isTRUE(args$functions %in% names(rankers))) {
    refuse("`functions` must be one of ", quoted(names(rankers)), "; got ", quoted(args$functions), ".")
  }
  need(if (is.null(args$learner)) rankers[[args$functions]])
  functions <- call("::", quote(caret), as.name(args$functions))
  if (!is.null(args$learner)) functions <- bquote(learner_functions(.(args$learner)))
  if (identical(args$metric, "ROC")) {
    functions <- bquote(replace(.(functions), "summary", list(caret::twoClassSummary)))
  }
  settings <- c("method", "number", "repeats", "rerank", "p")
  control <- c(list(functions = functions), args[intersect(settings, names(args))])
  if (!is.null(data$groups)) {
    control$index <- bquote(group_resamples(groups, .(otherwise(args$number, 10)), .(otherwise(args$repeats, 1))))
  }
  args$rfeControl <- extend(quote(caret::rfeControl()), control)
  extend(quote(caret::rfe(x, y)), without(args, "functions", "learner", settings))
}

learner_functions <- function(learner) {
  script <- script_named("caret")
  script$attach_all(script$method_info(learner$args$method))
  replace(caret::caretFuncs, "fit", list(function(x, y, first, last, ...) {
    data <- list(x = as.matrix(x), y = y)
    args <- with_extra(script, learner$args, learner$extra, data)
    script$fit_model(script$model_call(args, data), data, args)
  }))
}

fit_model <- function(call, data, args) {
  data$x <- with_plain_names(as.data.frame(data$x))
  if (is.factor(data$y)) levels(data$y) <- make.names(levels(data$y), unique = TRUE)
  fit <- eval(call, c(data, learner_functions = learner_functions), globalenv())
  fit$positions <- match(fit$optVariables, names(data$x))
  fit[c("fit", "control")] <- list(NULL, fit$control[c("method", "number", "repeats", "index", "p")])
  fit
}

describe_model <- function(fit, at) {
  importance <- tapply(fit$variables$Overall, fit$variables$var, mean, na.rm = TRUE)
  list(selected = fit$positions - 1, weights = as.double(importance[fit$optVariables]), results = as.list(fit$results))
}
