# What the Python side may ask of R. Every request passes through `answer`.

source("models.R")
source("saving.R")
source("export.R")

answer <- function(operation, arguments) {
  warnings <- character()
  reply <- tryCatch(
    withCallingHandlers(
      list(value = do.call(operations[[operation]], arguments)),
      warning = function(condition) {
        warnings <<- union(warnings, conditionMessage(condition))
        tryInvokeRestart("muffleWarning")
      },
      message = function(condition) tryInvokeRestart("muffleMessage")
    ),
    refusal = function(condition) list(refusal = conditionMessage(condition)),
    packageNotFoundError = function(condition) list(absent = condition$package),
    error = function(condition) list(error = conditionMessage(condition))
  )
  c(reply, list(warnings = warnings))
}

training_data <- function(x, y = NULL, classes = NULL, weights = NULL, groups = NULL) {
  if (!is.null(classes)) y <- as_factor(y, classes)
  list(x = do.call(as_table, x), y = y, weights = weights, groups = groups)
}

packed <- function(model, classifies) {
  outputs <- if (classifies) script_named(model$script)$outputs(model$fit)
  list(model = model, bytes = serialize(model, NULL, xdr = FALSE), outputs = outputs)
}

call_text <- function(call) {
  lines <- deparse(call, width.cutoff = 500)
  if (any(endsWith(lines, "{"))) paste(lines, collapse = "\n") else paste(trimws(lines, "left"), collapse = "")
}

package_version_of <- function(name) utils::packageDescription(name, dirname(find.package(name)))$Version

operations <- list(
  fit = function(script, data, jobs) {
    data <- do.call(training_data, data)
    lapply(jobs, function(job) packed(train_model(script, data, job$args, job$extra, job$seed), is.factor(data$y)))
  },
  predict = function(model, x, type, at) predict_values(model, do.call(as_table, x), type, at),
  describe = function(model, at) ready_script(model$script)$describe_model(model$fit, at),
  importances = function(model) ready_script(model$script)$importances(model$fit),
  summary = function(model, at) {
    paste(utils::capture.output(invisible(ready_script(model$script)$print_model(model$fit, at))), collapse = "\n")
  },
  call = function(model) call_text(model$call),
  planned_call = function(script, job, classifies) {
    script <- ready_script(script)
    data <- list(x = NULL, y = if (classifies) factor(1:2) else numeric())
    call_text(script$model_call(with_extra(script, job$args, job$extra, data), data))
  },
  versions = function(packages) {
    c(as.character(getRversion()), vapply(packages, package_version_of, ""))
  },
  method_packages = function(method) ready_script("caret")$method_info(method)$library,
  save = save_model,
  load = load_model,
  export = export_model
)
