"""The loops of the rule learners."""
