"""Match fields to the slots of pages that have no labels. The matches are labels for the learner."""
