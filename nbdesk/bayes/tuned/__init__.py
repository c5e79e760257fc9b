"""The default model: Naive Bayes evidence, weighed by a support vector machine."""
