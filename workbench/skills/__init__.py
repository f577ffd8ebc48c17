"""Skills as their authors wrote them: finding, parsing, conditions and views."""
