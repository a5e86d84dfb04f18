"""The virtual larva, with its camera and light. It shares no code with the estimators that it tests.

The one exception is the published neuron, which `analyze ln` also holds against data.
"""
