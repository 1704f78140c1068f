//! The window: plots and panels that draw results and edit settings. No signal is processed here.
