"""Charts of each study's result, whose points can be clicked to open the trial behind them."""
