# randomForest, with tuneRF when `mtry` is "tune".

packages <- "randomForest"

search_arguments <- c("mtryStart", "ntreeTry", "stepFactor", "improve")

accepted <- function(args, data) {
  c(argument_names(randomForest:::randomForest.default), if (identical(args$mtry, "tune")) search_arguments)
}

model_call <- function(args, data) {
  if (!is.null(data$x) && all(is_constant(data$x))) { # randomForest would never return
    refuse("A forest needs at least one column that varies; all are constant.")
  }
  args <- c(by_class(args, c("classwt", "cutoff", "sampsize"), data), list(weights = weights_symbol(data)))
  if (identical(args$mtry, "tune")) {
    if (is.null(args$mtryStart) && is.numeric(data$y) && isTRUE(ncol(data$x) < 3)) args$mtryStart <- 1
    search <- extend(quote(randomForest::tuneRF(x, y, trace = FALSE, plot = FALSE)), without(args, "mtry", "ntree"))
    args$mtry <- bquote(local({
      tried <- .(search)
      tried[which.min(tried[, "OOBError"]), "mtry"]
    }))
  }
  extend(quote(randomForest::randomForest(x, y)), without(args, search_arguments))
}

fit_model <- function(call, data, args) {
  run <- call
  if (identical(args$mtry, "tune")) {
    search <- call$mtry[[2]][[2]][[3]]
    search[[1]] <- overriding(randomForest::tuneRF, randomForest = never_flawless)
    tried <- eval(search, data, globalenv())
    run$mtry <- unname(tried[which.min(tried[, "OOBError"]), "mtry"])
  }
  eval(run, data, globalenv())
}

# tuneRF divides one error by another, and stops at 0/0. Two tiny errors mean no improvement, as they should.
never_flawless <- function(...) {
  forest <- randomForest::randomForest(...)
  error <- if (forest$type == "regression") "mse" else "err.rate"
  forest[[error]] <- pmax(forest[[error]], 1e-300)
  forest
}

predict_model <- function(fit, x, type, at) {
  if (type == "response") return(stats::predict(fit, x))
  shares <- unclass(stats::predict(fit, x, type = "prob"))
  # The package breaks tied votes at random, so its own labels cannot be repeated.
  if (type == "class") first_largest(shares / rep(fit$forest$cutoff, each = nrow(x))) else shares
}

describe_model <- function(fit, at) {
  importance <- randomForest::importance(fit)
  list(
    mtry = fit$mtry, importance = importance, measures = colnames(importance),
    oob_error = if (fit$type == "regression") fit$mse[fit$ntree] else fit$err.rate[fit$ntree, 1]
  )
}

recognise <- function(fit) {
  if (!inherits(fit, "randomForest")) return(NULL)
  xlevels <- Filter(is.character, fit$forest$xlevels)
  known <- if (is.null(fit$terms)) {
    list(columns = rownames(fit$importance), levels = xlevels)
  } else {
    formula_columns(fit$terms, xlevels)
  }
  known$ordered <- names(xlevels)[fit$forest$ncat[names(xlevels)] == 1]
  c(list(family = "RandomForest", classes = fit$classes, settings = fit[c("ntree", "mtry")]), known)
}
