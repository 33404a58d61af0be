"""The page: Gradio's controls, widgets of our own, and the takes that they play."""
