"""A row in each table of teams."""

from grader.exercises import teams
from grader.submissions import authors
from grader.submissions.models import Submission


def add_team_rows(session, student, other, submission_id):
    submission = session.get_one(Submission, submission_id)
    exercise = {"exercise_id": submission.exercise_id}
    session.add(stored := teams.StoredTeam(**exercise, name="Größe", is_set_by_staff=False))
    session.flush()
    session.add(teams.Membership(**exercise, user_id=student.id, team_id=stored.id))
    session.add(teams.StoredInvitation(**exercise, sender_id=student.id, invitee_id=other.id))
    authors.share(session, teams.of_student(session, student)[submission.exercise.slug], [submission])
