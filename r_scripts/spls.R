# Sparse partial least squares: spls::spls for numbers, caret::splsda for classes.
# spls has a different function named splsda, and each package replaces the other's methods, so all are called by name.

packages <- "spls"

accepted <- function(args, data) c(argument_names(spls::spls), if (is.factor(data$y)) c("probMethod", "prior"))

model_call <- function(args, data) {
  # spls would put its own values in place of these, with a printed note.
  choices <- list(select = c("pls2", "simpls"), fit = c("simpls", "kernelpls", "widekernelpls", "oscorespls"))
  for (name in intersect(names(choices), names(args))) {
    if (!args[[name]] %in% choices[[name]]) {
      refuse("spls's `", name, "` must be one of ", quoted(choices[[name]]), "; got ", quoted(args[[name]]), ".")
    }
  }
  if (isTRUE(args$kappa < 0 | args$kappa > 0.5)) refuse("`kappa` must be from 0 to 0.5; got ", args$kappa, ".")
  if (!isFALSE(args$scale.x)) check_scalable(data$x)
  call <- if (is.factor(data$y)) quote(caret::splsda(x, y)) else quote(spls::spls(x, y))
  extend(call, by_class(args, "prior", data))
}

predict_model <- function(fit, x, type, at) {
  if (!is.null(fit$obsLevels)) return(caret:::predict.splsda(fit, x, type = type))
  if (inherits(fit, "splsda")) return(spls:::predict.splsda(fit, x, type = "fit"))
  # With `scale.y`, spls leaves its predictions on the scaled y.
  fit$betahat <- fit$betahat * rep(fit$normy, each = nrow(fit$betahat))
  spls::predict.spls(fit, x)
}

outputs <- function(fit) c("class", if (!is.null(fit$obsLevels)) "prob")

describe_model <- function(fit, at) list(coef = t(fit$betahat))

print_model <- function(fit, at) if (is.null(fit$betahat)) spls:::print.splsda(fit) else spls:::print.spls(fit)

recognise <- function(fit) {
  if (!inherits(fit, c("spls", "splsda"))) return(NULL)
  list(
    family = "Spls", columns = column_names(fit$x), settings = fit[c("K", "eta")], responses = length(fit$mu),
    classes = otherwise(fit$obsLevels, if (inherits(fit, "splsda")) levels(factor(fit$y)))
  )
}
