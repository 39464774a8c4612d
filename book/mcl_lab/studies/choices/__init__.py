"""Which of the choices that the papers leave open change a result."""
