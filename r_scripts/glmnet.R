# glmnet: one lambda, a point `s` on the path, or cv.glmnet when `s` is "lambda.min" or "lambda.1se".

packages <- "glmnet"

stopping_rules <- c("thresh", "maxit", "dfmax", "pmax", "trace.it")

accepted <- function(args, data) {
  argument_names(glmnet::glmnet, if (is.character(args[["s"]])) glmnet::cv.glmnet else function() NULL)
}

model_call <- function(args, data) {
  if (!is.null(data$x) && !length(args$foldid) %in% c(0, nrow(data$x))) {
    refuse("foldid needs one fold for each of the ", nrow(data$x), " rows; it has ", length(args$foldid), ".")
  }
  family <- if (!is.factor(data$y)) "gaussian" else if (nlevels(data$y) == 2) "binomial" else "multinomial"
  args <- c(list(family = otherwise(args$family, family), weights = weights_symbol(data)), without(args, "family"))
  if ("control" %in% argument_names(glmnet::glmnet)) { # from version 5, which warns of these anywhere else
    moved <- intersect(stopping_rules, names(args))
    unread <- setdiff(names(args$control), c(stopping_rules, argument_names(glmnet::glmnet.control)))
    if (length(unread)) refuse("glmnet's `control` does not read ", quoted(unread), ". Check the spelling.")
    args$control <- utils::modifyList(args[moved], as.list(args$control))
    args <- without(args, moved)
  }
  x <- quote(x)
  if (identical(ncol(data$x), 1L)) { # glmnet insists on two columns, and gives a constant one no weight
    x <- quote(cbind(x, 0))
    args$penalty.factor <- rep(args$penalty.factor, 2)
  }
  if (!is.character(args[["s"]])) {
    return(extend(bquote(glmnet::glmnet(.(x), y)), without(args, "s", "nfolds", "foldid", "type.measure")))
  }
  if (is.null(args$foldid) && !is.null(data$groups)) args$foldid <- bquote(group_folds(groups, .(args$nfolds)))
  args$keep <- TRUE # or the folds that it draws are lost
  extend(bquote(glmnet::cv.glmnet(.(x), y)), without(args, "s"))
}

fit_model <- function(call, data, args) {
  fit <- eval(call, data, globalenv())
  path <- path_of(fit)
  if (!all(is.finite(path$lambda[-1])) || identical(path$lambda, Inf)) {
    refuse("glmnet did not converge, and returned an empty model. Raise `lam` or `maxit`.")
  }
  if (inherits(fit, "cv.glmnet")) return(`[[<-`(fit, "fit.preval", NULL))
  # predict() would clamp these to the path's end. Refit, as its `exact = TRUE` does.
  beyond <- args[["s"]][outside(args[["s"]], path)]
  attr(fit, "beyond") <- list(s = beyond, fits = lapply(beyond, function(s) {
    call$lambda <- sort(c(s, path$lambda), decreasing = TRUE)
    eval(call, data, globalenv())
  }))
  fit
}

path_of <- function(fit) if (inherits(fit, "cv.glmnet")) fit$glmnet.fit else fit

fit_for <- function(fit, at) {
  beyond <- attr(fit, "beyond")
  if (isTRUE(at %in% beyond$s)) return(beyond$fits[[match(at, beyond$s)]])
  # Only a loaded model can lack the point.
  lambdas <- path_of(fit)$lambda
  held <- switch(mode(at),
    numeric = !outside(at, path_of(fit)),
    character = !is.null(fit[[at]]),
    length(lambdas) == 1
  )
  if (!held) {
    refuse(
      "This model holds lambdas from ", signif(min(lambdas), 4), " to ", signif(max(lambdas), 4),
      ". Pick a point among them with `s`, as in r.load(path, s=", signif(stats::median(lambdas), 2), ")."
    )
  }
  `attr<-`(fit, "beyond", NULL)
}

# Above a path that starts with no column, nothing changes any more.
outside <- function(s, path) s < min(path$lambda) | (s > max(path$lambda) & path$df[1] > 0)

outputs <- function(fit) c("class", "prob", "link")

predict_model <- function(fit, x, type, at) {
  if (length(at) > 1 && (is.character(at) || any(at %in% attr(fit, "beyond")$s))) {
    return(unlist(lapply(at, function(s) predict_model(fit, x, type, s))))
  }
  if (length(at) <= 1) fit <- fit_for(fit, at)
  if (ncol(x) == 1) x <- cbind(x, 0)
  values <- stats::predict(fit, x, s = at, type = if (type %in% c("response", "prob")) "response" else "link")
  if (type %in% c("response", "link")) return(values)
  if (length(dim(values)) == 2) return(if (type == "class") 1 + (values > 0) else rbind(1 - values, values))
  if (type == "class") return(apply(values, 3, function(link) first_largest(matrix(link, nrow(x)))))
  # glmnet's softmax overflows on far outliers.
  if (anyNA(values)) apply(stats::predict(fit, x, s = at), 3, function(link) softmax(matrix(link, nrow(x)))) else values
}

describe_model <- function(fit, at) {
  coefficients <- stats::coef(fit_for(fit, at), s = at)
  table <- do.call(rbind, lapply(c(coefficients), function(column) column[, 1]))
  list(
    intercept = table[, 1], coef = table[, -1, drop = FALSE], lambdas = path_of(fit)$lambda,
    lambda = if (is.character(at)) fit[[at]] else otherwise(at, fit$lambda),
    foldid = fit$foldid, cvm = fit$cvm, cvsd = fit$cvsd
  )
}

portable <- function(fit, at, origins) fit_for(fit, at)

recognise <- function(fit) {
  if (!inherits(fit, c("glmnet", "cv.glmnet"))) return(NULL)
  need(packages)
  path <- path_of(fit)
  if (!inherits(path, c("elnet", "lognet", "multnet", "fishnet", "glmnetfit")) || isTRUE(path$offset)) {
    refuse("A glmnet model must have one response and no offset; this one is of class ", quoted(class(path)), ".")
  }
  binomial <- inherits(path, "glmnetfit") && path$family$family == "binomial"
  settings <- list(alpha = if (is.numeric(path$call$alpha)) path$call$alpha)
  if (!inherits(fit, "cv.glmnet")) settings$lambda <- if (length(path$lambda) == 1) path$lambda
  list(
    family = "Glmnet", classes = otherwise(path$classnames, if (binomial) c("0", "1")), settings = settings,
    columns = rownames(if (is.list(path$beta)) path$beta[[1]] else path$beta)
  )
}
