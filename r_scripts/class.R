# class::knn, which has no fit: the model is its training data.

packages <- "class"

accepted <- function(args, data) c("l", "use.all")

model_call <- function(args, data) extend(quote(class::knn(x, new_x, y)), args)

fit_model <- function(call, data, args) list(call = call, x = data$x, y = data$y, seed = sample.int(1e9, 1))

predict_model <- function(fit, x, type, at) {
  vote <- function(y, prob) {
    set.seed(fit$seed) # knn breaks tied votes at random
    eval(extend(fit$call, list(prob = prob)), list(x = fit$x, new_x = x, y = y), globalenv())
  }
  if (type == "class") return(vote(fit$y, FALSE))
  # knn reports only the winner's share, so each class is set against the rest.
  sapply(levels(fit$y), function(level) {
    winner <- vote(factor(fit$y == level), TRUE)
    ifelse(winner == "TRUE", attr(winner, "prob"), 1 - attr(winner, "prob"))
  })
}

describe_model <- function(fit, at) list()

print_model <- function(fit, at) print(fit$call)
