# caret::findCorrelation. The fit is the positions of the columns to drop.

packages <- "caret"

accepted <- function(args, data) c("cutoff", "exact")

model_call <- function(args, data) {
  correlations <- bquote(cor(x, method = .(otherwise(args$method, "pearson"))))
  extend(bquote(caret::findCorrelation(.(correlations))), without(args, "method"))
}

# Factors and constant columns have no correlation, so they are kept and stay out of the matrix.
fit_model <- function(call, data, args) {
  numeric <- if (is.data.frame(data$x)) vapply(data$x, is.numeric, NA) else TRUE
  compared <- unname(which(numeric & !is_constant(data$x)))
  x <- unname(as.matrix(data$x[, compared, drop = FALSE]))
  dropped <- if (length(compared) > 1) compared[eval(call, list(x = x), globalenv())]
  stats::setNames(as.integer(dropped), column_names(data$x)[dropped])
}

describe_model <- function(fit, at) list(dropped = fit - 1)

print_model <- function(fit, at) {
  cat("Columns to drop:", length(fit), "\n")
  if (length(fit)) print(fit)
}
