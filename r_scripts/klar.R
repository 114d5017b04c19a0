# klaR::NaiveBayes.

packages <- "klaR"

accepted <- function(args, data) {
  c(argument_names(klaR:::NaiveBayes.default), if (isTRUE(args$usekernel)) argument_names(stats::density.default))
}

model_call <- function(args, data) {
  args <- by_class(without(args, "threshold"), "prior", data)
  if (!is.null(data$x) && !length(args$prior) %in% c(0, nlevels(data$y))) {
    refuse("`prior` needs one value for each of the ", nlevels(data$y), " classes; got ", length(args$prior), ".")
  }
  extend(quote(klaR::NaiveBayes(x, y)), args)
}

fit_model <- function(call, data, args) {
  data$x <- as.data.frame(data$x)
  if (any(table(data$y) < 2) && any(vapply(data$x, is.numeric, NA))) {
    refuse("Naive Bayes needs two rows of each class; ", quoted(names(which(table(data$y) < 2))), " has one.")
  }
  fit <- withCallingHandlers(eval(call, data, globalenv()), error = function(condition) {
    text <- conditionMessage(condition)
    if (startsWith(text, "Zero variances")) stop(text, ". Leave them out, or make them categorical.")
  })
  # klaR repairs names when it fits, and then looks for the repaired ones.
  fit$varnames <- names(fit$tables) <- names(fit$x) <- names(data$x)
  fit$threshold <- args$threshold
  fit
}

# klaR's own method. It exponentiates log scores, which gives 0/0 with hundreds of columns unless they are shifted.
predict_model <- function(fit, x, type, at) {
  predict <- overriding(
    klaR:::predict.NaiveBayes,
    exp = function(scores) t(softmax(t(scores))),
    data.frame = function(columns) { # keeps the user's names, also for a single column
      list2DF(stats::setNames(if (is.list(columns)) columns else list(columns), fit$varnames))
    }
  )
  answer <- predict(fit, stats::setNames(as.data.frame(x), fit$varnames), threshold = otherwise(fit$threshold, 0.001))
  if (type == "class") answer$class else answer$posterior
}

describe_model <- function(fit, at) list(class_prior = as.double(fit$apriori))

print_model <- function(fit, at) print(fit[c("apriori", "tables")])

# Plain klaR finds a factor only under a repaired name.
portable <- function(fit, at, origins) {
  factors <- vapply(fit$x, is.factor, NA)
  fit$varnames[factors] <- names(data.frame(fit$x))[factors]
  names(fit$tables) <- names(fit$x) <- fit$varnames
  fit
}

recognise <- function(fit) {
  if (!inherits(fit, "NaiveBayes")) return(NULL)
  list(
    family = "NaiveBayes", classes = fit$levels, columns = fit$varnames,
    levels = lapply(Filter(is.factor, fit$x), levels), settings = fit["usekernel"]
  )
}
