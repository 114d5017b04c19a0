# One outer fold of the hsic-lasso protocol in plain R, for a continuous outcome. Prints the seconds that the main
# model's kernel ridge takes, then those of the other models. One inner fold of five is timed, and counted five times.
#
#   Rscript hsic_lasso.R data.csv     (the outcome `y`, 8 covariates, then metabolites)
#
# pyHSICLasso is timed apart, so the first k columns stand in for its choice.

suppressMessages(for (package in c("CVST", "glmnet", "randomForest", "pls", "spls")) loadNamespace(package))
suppressMessages(library(kernlab))
data <- read.csv(commandArgs(trailingOnly = TRUE))
outer <- seq_len(nrow(data)) %% 5 > 0
x <- scale(as.matrix(data[outer, -1]))
y <- as.vector(scale(data$y[outer]))
all_rows <- seq_along(y)
inner <- all_rows[all_rows %% 5 > 0]
covariates <- 1:8
grid <- expand.grid(sigma = c(0.001, 0.003, 0.01, 0.03, 0.1), lambda = 10^(0:-4))
seconds <- function(work) system.time(work, gcFirst = FALSE)[["elapsed"]]

ridge <- function(rows, columns, setting) {
  learner <- CVST::constructKRRLearner()
  fit <- learner$learn(CVST::constructData(x[rows, columns], y[rows]), c(list(kernel = "rbfdot"), setting))
  test <- if (length(rows) < length(y)) -rows else 1:180
  learner$predict(fit, CVST::constructData(x[test, columns][1:100, ], y[test][1:100]))
}

# Five folds of a 5 x 5 grid, then the refit. Every setting costs the same, so five are timed.
tuned_ridge <- function(rows, columns) {
  train <- rows[seq_along(rows) %% 5 > 0]
  25 * seconds(for (i in 1:5) ridge(train, columns, grid[i * 5, ])) + seconds(ridge(rows, columns, grid[13, ]))
}

significant <- function(rows) {
  p <- apply(x[rows, -covariates], 2, function(v) coef(summary(lm(y[rows] ~ v + x[rows, covariates])))[2, 4])
  c(covariates, 8 + which(p < 0.05))
}

main <- 5 * sum(sapply(c(5, 10, 15, 20, 30), function(k) tuned_ridge(inner, 1:k))) + tuned_ridge(all_rows, 1:15)

lambdas <- c(0.16, 0.08, 0.04, 0.02, 0.01)
lasso <- 6 * seconds(path <- glmnet::glmnet(x[inner, ], y[inner], lambda = lambdas))
chosen <- lapply(seq_along(lambdas), function(i) union(1:2, which(path$beta[, i] != 0)))
filtering <- seconds(passed <- significant(all_rows))
others <- c(
  lasso = lasso,
  kernel_all = tuned_ridge(all_rows, seq_len(ncol(x))),
  kernel_p = 6 * filtering + tuned_ridge(all_rows, passed),
  kernel_lasso = 5 * sum(sapply(chosen, tuned_ridge, rows = inner)) + tuned_ridge(all_rows, chosen[[3]]),
  kernel_covariates = tuned_ridge(all_rows, covariates),
  forest = seconds(capture.output(randomForest::tuneRF(x, y, plot = FALSE, doBest = TRUE))),
  pls = 6 * seconds(pls::plsr(y[inner] ~ x[inner, ], ncomp = 5)),
  spls = 5 * seconds(for (K in 1:5) for (eta in 1:5 / 5 - 0.1) spls::spls(x[inner, ], y[inner], K, eta)),
  linear = seconds(list(lm(y ~ x), lm(y ~ x[, passed]), lm(y ~ x[, covariates])))
)
cat(main, sum(others))
