"""The web application and its server. Each feature brings its own views; this is what they share."""
