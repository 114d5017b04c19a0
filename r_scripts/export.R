# Writes one fit as a script and two CSV files, and is what that script runs.

export_model <- function(folder, name, script, job, at, data, test, classes) {
  test <- test$values
  outcome <- list(y = data$y, weights = data$weights, groups = data$groups)
  write_exactly(cbind(data$x$values, do.call(cbind, outcome)), file.path(folder, paste0(name, "-train.csv")))
  write_exactly(test, file.path(folder, paste0(name, "-test.csv")))
  run <- extend(bquote(reproduce(.(name), script = .(script))), c(job, list(
    at = at, columns = column_names(test), factors = data$x$factors, levels = data$classes, classes = classes,
    beside = names(Filter(length, outcome))
  )))
  writeLines(con = file.path(folder, paste0(name, ".R")), c(
    "# Run with Rscript. Fits on the training file, and writes predictions for the rows of the test file.",
    "# Categories and classes are stored as positions in the levels below, counted from 0.",
    deparse(quote(script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))), 500),
    deparse(quote(if (length(script)) setwd(dirname(gsub("~+~", " ", script, fixed = TRUE)))), 500),
    deparse(quote(source("r_scripts/models.R", chdir = TRUE))),
    deparse(quote(source("r_scripts/export.R"))),
    deparse(run, control = c("keepNA", "niceNames", "showAttributes", "digits17"))
  ))
}

write_exactly <- function(values, path) {
  text <- matrix(sprintf("%.17g", values), nrow(values), dimnames = list(NULL, make.names(column_names(values), TRUE)))
  utils::write.csv(text, path, row.names = FALSE, quote = FALSE)
}

reproduce <- function(name, script, args, extra, columns, factors, beside,
                      seed = NULL, at = NULL, levels = NULL, classes = NULL) {
  read <- function(part) unname(as.matrix(utils::read.csv(paste0(name, "-", part, ".csv"), colClasses = "numeric")))
  features <- function(values) {
    as_table(`colnames<-`(values[, seq_along(columns), drop = FALSE], columns), factors, missing = TRUE)
  }
  train <- read("train")
  rest <- train[, -seq_along(columns), drop = FALSE]
  responses <- ncol(rest) - length(beside) + 1
  data <- list(x = features(train), y = rest[, seq_len(responses)])
  for (i in seq_along(beside)[-1]) data[[beside[i]]] <- rest[, responses + i - 1]
  if (!is.null(levels)) data$y <- as_factor(data$y, levels)
  model <- train_model(script, data, args, extra, seed)
  table <- prediction_table(model, features(read("test")), at, levels, classes)
  utils::write.csv(table, paste0(name, "-predictions.csv"), row.names = FALSE)
}

# `classes` holds the levels in the order that scikit-learn reports them.
prediction_table <- function(model, x, at, levels, classes) {
  values <- function(type) matrix(predict_values(model, x, type, at), nrow(x))
  exact <- function(numbers, names) {
    stats::setNames(as.data.frame(array(sprintf("%.17g", numbers), dim(numbers))), names)
  }
  if (is.null(levels)) {
    predicted <- values("response")
    return(exact(predicted, make.unique(rep("predicted", ncol(predicted)), "_")))
  }
  outputs <- script_named(model$script)$outputs(model$fit)
  table <- data.frame(predicted = levels[values("class")])
  if ("prob" %in% outputs) {
    shares <- values("prob")[, match(classes, levels), drop = FALSE]
    table <- cbind(table, exact(shares, paste0("probability_", classes)))
  }
  if ("pairs" %in% outputs && length(levels) == 2) {
    table <- cbind(table, exact(values("pairs") * if (levels[2] == classes[2]) 1 else -1, "decision"))
  }
  table
}
