# One outer fold of the multi-omics protocol in plain caret, on one set of blocks. Prints its seconds.
#
#   Rscript multi_omics.R data.csv     (the outcome `y`, then features)
#
# caret's own up-sampling stands in for SMOTE, whose R packages are not in the toolchain.

suppressMessages(for (package in c("caret", "kernlab", "glmnet", "gbm", "randomForest")) library(package, character.only = TRUE))
data <- read.csv(commandArgs(trailingOnly = TRUE), stringsAsFactors = TRUE)
test <- seq_len(nrow(data)) %% 5 == 0
y <- data$y[!test]
p <- ncol(data) - 1

# An SVM's AUC from probabilities would cost it a further inner loop, so accuracy tunes it here.
tuned <- function(columns, method, grid, ...) {
  svm <- startsWith(method, "svm")
  control <- trainControl(
    "cv", 10, sampling = "up", classProbs = !svm, summaryFunction = if (svm) defaultSummary else twoClassSummary
  )
  fit <- train(
    as.matrix(data[!test, columns, drop = FALSE]), y, method, preProcess = c("center", "scale"),
    metric = if (svm) "Accuracy" else "ROC", trControl = control, tuneGrid = grid, ...
  )
  predict(fit, as.matrix(data[test, columns, drop = FALSE]))
}

costs <- c(0.25, 0.5, 1)
net <- expand.grid(alpha = c(0.1, 0.55, 1), lambda = c(0.1, 0.03, 0.01))
trees <- expand.grid(n.trees = c(50, 100, 150), interaction.depth = 1:3, shrinkage = 0.1, n.minobsinnode = 10)
everything <- names(data)[-1]
set.seed(0)
cat(system.time(capture.output({
  kept <- predictors(rfe(data[!test, -1], y, c(4, 8, 16), rfeControl = rfeControl(rfFuncs, method = "cv", number = 5)))
  tuned(everything, "svmLinear", data.frame(C = costs))
  tuned(everything, "svmRadial", data.frame(C = costs, sigma = 1 / p))
  tuned(everything, "rf", data.frame(mtry = round(c(0.5, 1, 2) * sqrt(p))))
  for (columns in list(everything, kept)) {
    tuned(columns, "glmnet", net)
    tuned(columns, "gbm", trees, verbose = FALSE)
  }
}))[["elapsed"]])
