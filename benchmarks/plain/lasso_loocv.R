# The lasso-loocv protocol in plain R, as a researcher would write it. The tests use it as their oracle.
#
#   Rscript lasso_loocv.R FOLDER ARM SEED
#
# FOLDER holds data.csv (the outcome `y`, then features; clinical names start with "clinical") and folds.csv
# (fold, role, row). Writes predictions.csv, and prints the seconds spent selecting and fitting.

arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
seed <- as.integer(arguments[3])
suppressMessages(for (package in c("caret", "glmnet", "e1071", "randomForest", "klaR")) loadNamespace(package))
data <- read.csv("data.csv", stringsAsFactors = TRUE)
x <- as.matrix(data[-1])
y <- data$y
folds <- read.csv("folds.csv")
clinical <- startsWith(colnames(x), "clinical")

selected_table <- function(rows) {
  means <- colMeans(x[rows, ], na.rm = TRUE)
  x[is.na(x)] <- means[col(x)[is.na(x)]]
  first <- y[rows] == levels(y)[1]
  p <- apply(x[rows, !clinical], 2, function(v) wilcox.test(v[first], v[!first], exact = FALSE)$p.value)
  kept <- names(p)[p < 0.1]
  kept <- setdiff(kept, kept[caret::findCorrelation(cor(x[rows, kept]), 0.65)])
  x <- x[, clinical | colnames(x) %in% kept]
  set.seed(seed)
  lasso <- glmnet::cv.glmnet(x[rows, ], y[rows], family = "binomial", type.measure = "class")
  x[, coef(lasso, s = "lambda.min")[-1] != 0, drop = FALSE]
}

scores <- function(x, train, test) {
  if (!ncol(x)) return(NULL)
  old <- x[train, , drop = FALSE]
  new <- x[test, , drop = FALSE]
  margin <- attr(predict(e1071::svm(old, y[train]), new, decision.values = TRUE), "decision.values")
  set.seed(seed)
  forest <- randomForest::randomForest(old, y[train])
  logistic <- glm(y ~ ., binomial, data.frame(old, y = y[train]))
  data.frame(
    row = test,
    svm = margin[, 1] * if (startsWith(colnames(margin), paste0(levels(y)[2], "/"))) 1 else -1,
    "random-forest" = predict(forest, new, type = "prob")[, 2],
    "naive-bayes" = predict(klaR::NaiveBayes(data.frame(old), y[train]), data.frame(new))$posterior[, 2],
    logistic = predict(logistic, data.frame(new), type = "response"),
    check.names = FALSE
  )
}

seconds <- c(selecting = 0, fitting = 0)
timed <- function(part, work) {
  seconds[part] <<- seconds[part] + system.time(value <- suppressWarnings(work), gcFirst = FALSE)[["elapsed"]]
  value
}

once <- if (arguments[2] == "published") timed("selecting", selected_table(seq_along(y)))
found <- lapply(split(folds, folds$fold), function(fold) {
  train <- fold$row[fold$role == "train"]
  table <- if (is.null(once)) timed("selecting", selected_table(train)) else once
  timed("fitting", scores(table, train, fold$row[fold$role == "test"]))
})
write.csv(format(do.call(rbind, found), digits = 17), "predictions.csv", row.names = FALSE)
cat(seconds)
