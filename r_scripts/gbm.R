# gbm, through gbm.fit: the model that gbm() fits, without a formula's cost on wide tables.

packages <- "gbm"

accepted <- function(args, data) setdiff(argument_names(gbm::gbm.fit), c("var.names", "group", "misc"))

model_call <- function(args, data) {
  rows <- nrow(data$x)
  if (isTRUE(rows * args$bag.fraction <= 2 * args$n.minobsinnode + 1)) {
    refuse(
      "gbm needs rows x bag_fraction above 2 x n_minobsinnode + 1; got ", rows, " x ", args$bag.fraction, " and ",
      2 * args$n.minobsinnode + 1, ". Lower `n_minobsinnode`, or raise `bag_fraction`."
    )
  }
  two <- nlevels(data$y) == 2
  valid <- if (two) c("bernoulli", "adaboost") else "multinomial"
  if (!is.null(args$distribution) && !isTRUE(args$distribution %in% valid)) {
    refuse("For these classes `distribution` must be ", quoted(valid), "; got ", quoted(args$distribution), ".")
  }
  usual <- list(distribution = valid[1], w = weights_symbol(data), keep.data = FALSE, verbose = FALSE)
  call <- if (two) quote(gbm::gbm.fit(x, as.integer(y) - 1)) else quote(gbm::gbm.fit(x, y))
  extend(call, c(without(usual, names(args)), args))
}

fit_model <- function(call, data, args) {
  data$x <- as.data.frame(data$x)
  fit <- eval(call, data, globalenv())
  fit$cv.folds <- 0 # print() expects what gbm() adds
  fit$call <- call
  fit
}

predict_model <- function(fit, x, type, at) {
  values <- stats::predict(fit, as.data.frame(x), n.trees = fit$n.trees, type = "response")
  if (type == "response") return(values)
  shares <- if (is.null(dim(values))) cbind(1 - values, values) else matrix(values, nrow(x))
  if (type == "class") first_largest(shares) else shares
}

describe_model <- function(fit, at) {
  influence <- gbm::relative.influence(fit, fit$n.trees)
  list(feature_importances = 100 * influence / max(sum(influence), .Machine$double.xmin))
}

print_model <- function(fit, at) {
  print(fit)
  print(summary(fit, n.trees = fit$n.trees, plotit = FALSE), row.names = FALSE)
}

# With any terms at all, predict() finds columns by name instead of by position.
portable <- function(fit, at, origins) {
  fit$var.names <- vapply(fit$var.names, function(name) deparse(as.name(name), backtick = TRUE), "", USE.NAMES = FALSE)
  fit$Terms <- detached(stats::terms(y ~ 1))
  fit
}

recognise <- function(fit) {
  if (!inherits(fit, "gbm")) return(NULL)
  two <- fit$distribution$name %in% c("bernoulli", "adaboost")
  if (!two && fit$distribution$name != "multinomial") {
    refuse("A gbm model must be a classifier; this one's distribution is ", quoted(fit$distribution$name), ".")
  }
  names <- gsub("^`|`$", "", fit$var.names)
  xlevels <- Filter(is.character, stats::setNames(fit$var.levels, names))
  known <- list(columns = names, levels = xlevels)
  if (!is.null(fit$Terms)) known <- formula_columns(stats::terms(stats::reformulate(fit$var.names)), xlevels)
  settings <- fit[c("n.trees", "interaction.depth", "n.minobsinnode", "shrinkage", "bag.fraction")]
  c(list(family = "Gbm", classes = if (two) c("0", "1") else fit$classes, settings = settings), known)
}
