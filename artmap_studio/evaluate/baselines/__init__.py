"""A model beside familiar classifiers from scikit-learn, which is imported only when they are asked for."""
