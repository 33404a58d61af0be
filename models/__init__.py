"""The models that Melisma trains, and the code that their training shares."""
