# caret::train, with any method: one fit at given settings, or caret's own tuning.

packages <- "caret"

# caret reads its whole library of methods from disk on every call.
method_library <- remembering(function(name) caret::getModelInfo())

# Methods' code expects caret on the search path.
prepare <- function(info) {
  if (!"package:caret" %in% search()) library(caret)
  need(info$library)
}

method_info <- remembering(function(method) {
  info <- method_library("all")[[method]]
  if (is.null(info)) {
    near <- agrep(method, names(method_library("all")), ignore.case = TRUE, value = TRUE)
    hint <- if (length(near)) paste0("did you mean ", quoted(utils::head(near, 5)), "?") else "see caret's model list."
    refuse("caret has no method named ", quoted(method), "; ", hint)
  }
  prepare(info)
  lapply(info, function(part) if (is.function(part)) utils::removeSource(part) else part)
})

# `train` hands unknown arguments to the functions that the method's own fit calls.
accepted <- function(args, data) {
  code <- deparse(method_info(args$method)$fit)
  called <- strsplit(unique(unlist(regmatches(code, gregexpr("[[:alnum:].]+::[[:alnum:]._]+", code)))), "::")
  arguments_of <- function(package, name) {
    space <- asNamespace(package)
    names <- c(name, ls(space)[startsWith(ls(space), paste0(name, "."))])
    relatives <- Filter(is.function, mget(names, space, ifnotfound = NA))
    methods <- if (methods::is(space[[name]], "genericFunction")) methods::findMethods(space[[name]])
    c(unlist(lapply(relatives, argument_names)), unlist(lapply(methods, s4_argument_names)))
  }
  base <- if (args$method == "glm") argument_names(stats::glm, stats::glm.control)
  c("maximize", base, unlist(lapply(called, function(parts) arguments_of(parts[1], parts[2]))))
}

model_call <- function(args, data) {
  info <- method_info(args$method)
  if (!is.null(data$weights) && !any(grepl("wts", deparse(body(info$fit))))) {
    refuse("caret's method ", quoted(args$method), " would ignore sample_weight. Leave it out.")
  }
  args$trControl <- control_call(args, data, info)
  args$tuneGrid <- grid_call(args$tuneGrid, info, args$method)
  if (startsWith(args$method, "svm") && info$library[1] %in% c("kernlab", "e1071")) {
    name <- if (info$library[1] == "kernlab") "scaled" else "scale"
    scale <- scalable(TRUE, data$x)
    keeps_columns <- all(args$preProcess %in% c("center", "scale", "range"))
    if (!all(scale) && keeps_columns && is.null(args[[name]])) args[[name]] <- scale
  }
  extend(quote(caret::train(x, y)), c(without(args, "classProbs"), list(weights = weights_symbol(data))))
}

grid_call <- function(grid, info, method) {
  if (!length(grid)) return(NULL)
  valid <- as.character(info$parameters$parameter)
  position <- match(chartr("_", ".", names(grid)), chartr("_", ".", valid))
  if (anyNA(position)) {
    refuse(quoted(method), " is tuned by ", quoted(valid), "; `tune_grid` has ", quoted(names(grid)), ".")
  }
  given <- extend(quote(expand.grid(stringsAsFactors = FALSE)), stats::setNames(grid, valid[position]))
  rest <- setdiff(valid, valid[position])
  if (length(rest)) bquote(merge(.(given), default_setting(.(method), x, y)[.(rest)])) else given
}

default_setting <- function(method, x, y) method_info(method)$grid(x, y, len = 1)[1, , drop = FALSE]

tunes <- function(args) {
  if (!is.null(args$trControl)) return(!identical(args$trControl$method, "none"))
  any(lengths(args$tuneGrid) > 1) || isTRUE(args$tuneLength > 1)
}

control_call <- function(args, data, info) {
  summary <- switch(otherwise(args$metric, "default"),
    ROC = , Sens = , Spec = quote(caret::twoClassSummary),
    logLoss = quote(caret::mnLogLoss)
  )
  usual <- list(method = if (tunes(args)) "boot" else "none", returnData = FALSE, summaryFunction = summary)
  if (is.factor(data$y)) {
    wanted <- !startsWith(args$method, "svm") || !is.null(summary)
    usual$classProbs <- otherwise(args$classProbs, wanted && is.function(info$prob))
  }
  control <- c(args$trControl, without(usual, names(args$trControl)))
  check_control(args$trControl)
  if (tunes(args) && !is.null(data$groups) && is.null(control$index)) {
    control$index <- bquote(group_resamples(groups, .(otherwise(control$number, 10)), .(otherwise(control$repeats, 1))))
  }
  extend(quote(caret::trainControl()), control)
}

# caret would call whatever function a selection rule names.
check_control <- function(control) {
  unknown <- setdiff(names(control), setdiff(argument_names(caret::trainControl), "summaryFunction"))
  if (length(unknown)) refuse("`tr_control` takes trainControl's plain arguments; got ", quoted(unknown), ".")
  rules <- c("best", "oneSE", "tolerance")
  if (!all(control$selectionFunction %in% rules)) refuse("selectionFunction must be one of ", quoted(rules), ".")
}

# Many methods build formulas from the names, and caret insists on plain labels.
fit_model <- function(call, data, args) {
  labels <- levels(data$y)
  if (is.factor(data$y)) levels(data$y) <- make.names(labels, unique = TRUE)
  data$x <- with_plain_names(data$x)
  info <- method_info(args$method)
  # A few methods offer several settings even when asked for one.
  if (!tunes(args)) info$grid <- function(x, y, ...) default_setting(args$method, x, y)
  run <- call
  run[[1]] <- overriding(caret:::train.default, getModelInfo = function(...) list(info))
  fit <- eval(run, c(data, default_setting = default_setting), globalenv())
  fit[c("call", "modelInfo", "labels", "columns")] <- list(call, method_info(args$method), labels, colnames(data$x))
  fit
}

svm_script <- function(fit) {
  if (isS4(fit$finalModel) && inherits(fit$finalModel, "ksvm")) return(script_named("kernlab"))
  if (inherits(fit$finalModel, "svm")) script_named("e1071")
}

outputs <- function(fit) {
  svm <- svm_script(fit)
  if (is.null(svm)) return(c("class", if (is.function(fit$modelInfo$prob)) "prob"))
  setdiff(svm$outputs(fit$finalModel), if (!fit$control$classProbs) "prob")
}

predict_model <- function(fit, x, type, at) {
  prepare(fit$modelInfo)
  if (!is.null(fit[["columns"]])) { # fitted here, on plain names, whatever `portable` has added since
    colnames(x) <- fit$columns
    class(fit) <- "train"
  }
  set.seed(1) # some methods break ties at random
  if (type == "pairs") return(final_values(fit, x, svm_script(fit), type))
  if (type == "class" && inherits(fit$finalModel, "randomForest")) {
    return(final_values(fit, x, script_named("random_forest"), type))
  }
  values <- stats::predict(fit, x, type = if (type == "prob") "prob" else "raw")
  if (type == "prob") as.matrix(values) else values
}

# The final model's own numbers, after caret has prepared the rows for it.
final_values <- function(fit, x, script, type) {
  fit$modelInfo$predict <- function(modelFit, newdata, ...) script$predict_model(modelFit, newdata, type)
  fit$modelType <- "Regression" # or caret would turn the numbers into labels
  stats::predict(fit, x)
}

describe_model <- function(fit, at) {
  as_columns <- function(table) lapply(table, function(column) if (is.factor(column)) as.character(column) else column)
  list(tuned = as_columns(fit$bestTune), results = as_columns(fit$results))
}

# Some methods' importances, such as gbm's, look for their package on the search path.
attach_all <- function(info) for (package in c("caret", info$library)) library(package, character.only = TRUE)

importances <- function(fit) {
  if (!is.function(fit$modelInfo$varImp)) return(NULL)
  attach_all(fit$modelInfo)
  table <- caret::varImp(fit, scale = FALSE)$importance
  values <- rowMeans(table)[match(otherwise(fit[["columns"]], fit$finalModel$xNames), rownames(table))]
  replace(values, is.na(values), 0)
}

portable <- function(fit, at, origins) {
  if (!identical(unname(origins), lapply(fit$columns, as.name))) {
    fit$terms <- reading_from(stats::terms(stats::reformulate(fit$columns, "y")), origins)
    class(fit) <- c("train", "train.formula")
  }
  if (is.null(fit$labels) || all(fit$labels == fit$levels)) return(fit)
  known <- list2env(list(inner = fit$modelInfo, plain = c(fit$levels), labels = fit$labels), parent = baseenv())
  fit$modelInfo$predict <- evalq(function(...) labels[match(inner$predict(...), plain)], known)
  if (is.function(fit$modelInfo$prob)) {
    fit$modelInfo$prob <- evalq(function(...) `names<-`(as.data.frame(inner$prob(...))[plain], labels), known)
  }
  fit$levels[] <- fit$labels
  fit
}

recognise <- function(fit) {
  if (!inherits(fit, "train")) return(NULL)
  if (inherits(fit, "train.recipe")) refuse("A caret model must come from a formula or a table; this one has a recipe.")
  known <- if (inherits(fit, "train.formula")) {
    formula_columns(fit$terms, fit$xlevels)
  } else {
    table <- otherwise(fit$ptype, fit$trainingData[names(fit$trainingData) != ".outcome"])
    factors <- Filter(is.factor, as.data.frame(table))
    list(
      columns = colnames(table), levels = lapply(factors, levels), frame = is.data.frame(table),
      ordered = names(Filter(is.ordered, factors))
    )
  }
  classes <- if (fit$modelType == "Classification") as.character(fit$levels)
  c(list(family = "Caret", classes = classes, settings = list(method = fit$method)), known)
}
