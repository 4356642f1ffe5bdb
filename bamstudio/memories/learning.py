from bamstudio.memories.rules import Hebbian, Learned, LearningRule, Pseudoinverse  # noqa: F401
