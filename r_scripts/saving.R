# Models to and from .rds files.

loadable <- c("caret", "glmnet", "kernlab", "cvst", "e1071", "pls", "spls", "random_forest", "klar", "gbm", "stats")

# For each column that the model was fitted on, the expression that computes it from the user's table.
column_origins <- function(columns, coded) {
  origins <- lapply(columns$names, function(name) list(as.name(name)))
  for (column in if (coded) columns$factors) {
    name <- origins[[column$position]][[1]]
    origins[[column$position]] <- lapply(seq_along(column$levels)[-1], function(level) {
      bquote(as.numeric(match(.(name), .(column$levels)) == .(level)))
    })
  }
  unlist(origins, recursive = FALSE)
}

# `note` lets Python restore what R has no place for, such as the type of the labels.
save_model <- function(model, at, path, columns, coded, note) {
  fit <- model$fit
  if (!isTRUE(model$loaded)) fit <- ready_script(model$script)$portable(fit, at, column_origins(columns, coded))
  attr(fit, "replibridge") <- note
  saveRDS(fit, path)
}

load_model <- function(path) {
  fit <- tryCatch(suppressWarnings(readRDS(path)), packageNotFoundError = stop, error = function(condition) {
    refuse("The file must be one that R's saveRDS() wrote; R says: ", conditionMessage(condition), ".")
  })
  for (name in loadable) {
    known <- script_named(name)$recognise(fit)
    if (is.null(known)) next
    ready_script(name)
    model <- new_model(name, fit, if (isS4(fit)) fit@kcall else fit[["call"]])
    model$loaded <- TRUE
    known$note <- attr(fit, "replibridge")
    model$logical <- known$logical
    return(list(c(packed(model, !is.null(known$classes)), list(known = known))))
  }
  refuse(
    "The file must hold one model of glmnet, kernlab, CVST, e1071, pls, spls, randomForest, klaR, gbm, caret, ",
    "lm or glm; it holds an object of class ", quoted(class(fit)), "."
  )
}
