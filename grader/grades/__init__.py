"""Where a student stands: the rules applied to their submissions, and the page that shows the working."""
