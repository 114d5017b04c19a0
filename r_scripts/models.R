# Fits and predicts through any package's script. In plain R:
#
#   source("r_scripts/models.R", chdir = TRUE)
#   model <- train_model("glmnet", list(x = x, y = y), list(s = "lambda.min"), seed = 1)
#   predict_values(model, new_x, "response", "lambda.min")
#
# A package's script defines these, where `defaults` below will not do:
#
#   packages                           what must be loaded
#   accepted(args, data)                  the argument names that the tool really reads
#   model_call(args, data)             the call, in terms of x, y and weights
#   fit_model(call, data, args)        the tool's own object
#   outputs(fit)                       of a classifier: "class", "prob", "link", "pairs"
#   predict_model(fit, x, type, at)    numbers, with rows first and points of `at` last; classes are level numbers
#   describe_model(fit, at)            a list of what users look at
#   print_model(fit, at)               the tool's printout
#   portable(fit, at, origins)         the object to save for plain R
#   recognise(fit)                     what saving.R needs to know of the package's objects; NULL for others
#
# `at` holds points on a path (lambdas, numbers of components), for tools whose one fit serves many.

script_folder <- getwd()
source("helpers.R")
source("svm.R")

defaults <- list(
  fit_model = function(call, data, args) eval(call, data, globalenv()),
  outputs = function(fit) c("class", "prob"),
  print_model = function(fit, at) print(fit),
  portable = function(fit, at, origins) fit,
  recognise = function(fit) NULL
)

script_named <- remembering(function(name) {
  script <- list2env(defaults, parent = globalenv())
  sys.source(file.path(script_folder, paste0(name, ".R")), script, keep.source = FALSE)
  script
})

ready_script <- function(name) {
  script <- script_named(name)
  need(script$packages)
  script
}

# Most tools end in `...`, which swallows a misspelt argument without a word.
with_extra <- function(script, args, extra, data) {
  if (!length(extra)) return(args)
  ours <- c("x", "y", "grouping", "formula", "data", "weights", "w", "subset", "na.action", "offset", "...")
  valid <- setdiff(script$accepted(args, data), ours)
  position <- match(chartr("_", ".", names(extra)), chartr("_", ".", valid))
  if (anyNA(position)) {
    refuse(
      "`extra` must hold arguments that the R function reads; it does not read ",
      quoted(names(extra)[is.na(position)]), ". Choose from ", toString(sort(valid)), "."
    )
  }
  args[valid[position]] <- extra
  args
}

# A model is an environment, so that it passes through the worker as one opaque value.
new_model <- function(name, fit, call) list2env(list(script = name, fit = fit, call = call), parent = emptyenv())

train_model <- function(name, data, args = list(), extra = list(), seed = NULL) {
  script <- ready_script(name)
  args <- with_extra(script, args, extra, data)
  call <- script$model_call(args, data)
  set.seed(seed)
  new_model(name, script$fit_model(call, data, args), call)
}

predict_values <- function(model, x, type, at = NULL) {
  for (name in model$logical) x[[name]] <- as.logical(x[[name]])
  values <- as.double(ready_script(model$script)$predict_model(model$fit, x, type, at))
  if (length(values) %% nrow(x) || anyNA(values)) {
    refuse(
      "The model gave no prediction (NA or NaN) for some rows. ",
      "Check them for extreme values, and the training data for constant columns."
    )
  }
  values
}

# `factors` lists each categorical column's position, levels and orderedness. Its values are 0-based codes.
as_table <- function(values, factors = list(), frame = FALSE, missing = FALSE) {
  if (missing) values[is.na(values)] <- NA # gbm tells NA from NaN
  if (!frame && !length(factors)) return(values)
  table <- as.list(as.data.frame(values))
  for (column in factors) {
    table[[column$position]] <- as_factor(table[[column$position]], column$levels, column$ordered)
  }
  list2DF(table)
}

as_factor <- function(codes, levels, ordered = FALSE) {
  structure(as.integer(codes) + 1L, levels = levels, class = c(if (ordered) "ordered", "factor"))
}
