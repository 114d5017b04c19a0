# What the packages' scripts share.

# An error that the user can put right by changing the data or a setting.
refuse <- function(...) stop(errorCondition(paste0(...), class = "refusal"))

quoted <- function(names) toString(sQuote(names, FALSE), width = 200)

otherwise <- function(value, fallback) if (is.null(value)) fallback else value

need <- function(packages) for (package in packages) if (!isNamespaceLoaded(package)) loadNamespace(package)

remembering <- function(compute) {
  known <- new.env()
  function(name) {
    if (is.null(known[[name]])) known[[name]] <- compute(name)
    known[[name]]
  }
}

argument_names <- function(...) unlist(lapply(list(...), function(f) names(formals(f))))

without <- function(args, ...) args[setdiff(names(args), c(...))]

# Arguments join the call as values, so no text is ever parsed.
extend <- function(call, args) as.call(c(as.list(call), args[!vapply(args, is.null, NA)]))

weights_symbol <- function(data) if (!is.null(data$weights)) quote(weights)

# A copy of a package's function that sees other definitions of a few names. The package itself is untouched.
overriding <- function(f, ...) {
  environment(f) <- list2env(list(...), parent = environment(f))
  f
}

# Several tools read one value per class by position, whatever its name.
by_class <- function(args, names, data) {
  y <- if (!is.null(data$x)) data$y
  for (name in intersect(names, names(args))) {
    values <- unlist(args[[name]])
    if (!is.factor(y) || !is.numeric(values) || is.null(names(values))) next
    if (!setequal(names(values), levels(y))) {
      refuse("`", name, "` needs one value for each of ", quoted(levels(y)), "; got ", quoted(names(values)), ".")
    }
    args[[name]] <- values[match(levels(y), names(values))]
  }
  args
}

is_constant <- function(x) {
  if (is.data.frame(x)) return(vapply(x, function(column) all(column == column[1]), NA, USE.NAMES = FALSE))
  constant <- unname(x[1, ] == x[nrow(x), ])
  constant[constant] <- colSums(x[, constant, drop = FALSE] != rep(x[1, constant], each = nrow(x))) == 0
  constant
}

check_scalable <- function(x) {
  if (!is.null(x) && any(constant <- is_constant(x))) {
    refuse("Scaling needs columns that vary; ", quoted(column_names(x)[constant]), " is constant. Drop it.")
  }
}

# kernlab meets an infeasible nu with an error about subscripts.
check_nu <- function(nu, data) {
  if (is.null(nu) || is.null(data$x) || !is.factor(data$y)) return(invisible())
  sizes <- sort(table(droplevels(data$y)))
  most <- 2 * sizes[[1]] / (sizes[[1]] + max(sizes))
  if (nu > most) {
    refuse(
      "`nu` can be at most ", signif(most, 3), ", as ", quoted(names(sizes)[1]), " has ", sizes[[1]],
      " rows and the largest class ", max(sizes), "; got ", nu, ". Lower it."
    )
  }
}

# Folds that keep each group's rows together.
group_folds <- function(groups, count) {
  groups <- match(groups, unique(groups))
  sample(rep_len(seq_len(count), max(groups)))[groups]
}

column_names <- function(x) otherwise(colnames(x), paste0("V", seq_len(ncol(x))))

# Formulas need plain names, and keep `y` for the outcome.
plain_names <- function(names) make.names(c("y", names), unique = TRUE)[-1]

with_plain_names <- function(x) `colnames<-`(x, plain_names(column_names(x)))

# Has a formula compute its variables from other columns, given as expressions.
reading_from <- function(terms, expressions) {
  attr(terms, "predvars") <- as.call(c(quote(list), quote(y), unname(expressions)))
  detached(terms)
}

# A formula holds on to the frame that made it, training data and all.
detached <- function(terms) `environment<-`(terms, globalenv())

# For a fit of `y ~ x`: have its matrix x built from the user's own columns.
reading_matrix_from <- function(terms, origins) reading_from(terms, list(as.call(c(quote(cbind), unname(origins)))))

# The columns that a formula reads, and their kinds.
formula_columns <- function(terms, xlevels) {
  kinds <- attr(terms, "dataClasses")
  terms <- stats::delete.response(terms)
  variables <- otherwise(attr(terms, "predvars"), attr(terms, "variables"))
  list(
    columns = all.vars(variables), levels = xlevels, frame = TRUE,
    ordered = names(kinds)[kinds == "ordered"],
    logical = intersect(names(kinds)[kinds == "logical"], all.vars(variables))
  )
}

first_largest <- function(scores) max.col(scores, ties.method = "first")

softmax <- function(scores) {
  shifted <- exp(scores - apply(scores, 1, max))
  shifted / rowSums(shifted)
}

# An S4 method keeps the arguments that its generic lacks in an inner function.
s4_argument_names <- function(method) argument_names(method, methods::unRematchDefinition(method))

# The training rows of each such fold, as caret's `index` wants them.
group_resamples <- function(groups, count, repeats) {
  rows <- unlist(recursive = FALSE, lapply(seq_len(repeats), function(run) {
    folds <- group_folds(groups, count)
    lapply(seq_len(max(folds)), function(fold) which(folds != fold))
  }))
  stats::setNames(rows, paste0("Fold", seq_along(rows)))
}
