"""The tests that only `make test-all` runs, so that `make test` takes under ten minutes on two cores.

Most repeat a test of `make test` for another assignment, seed, system or format. The rest are slow, and
guard what seldom changes.
"""

import re

REPEATS = [
    r"test_the_solution_runs_in_a_real_kernel_and_draws_its_plots\[(?!hw05|hw11)",
    r"test_the_blank_handout_runs_to_its_end_with_no_error_or_empty_figure\[(?!hw08|hw11)",
    r"test_the_experiments_run_with_each_alternative\[(?!hw03)",
    r"test_no_decision_is_lost_and_every_grade_is_its_students\[(?!1)",
    r"test_the_demo_runs_unconfined_says_so_and_gives_the_same_scores\[Windows",
    r"test_a_class_is_graded_only_unconfined_and_then_reviewed_and_exported\[macOS",
    r"test_without_namespaces_a_refusal_is_no_final_zero\[otter",
    r"test_stock_otter_gives_the_same_scores_without_this_project\[(?!partly)",
    r"test_stock_otter_gives_the_same_scores(?!_without)",
]
SLOW = [
    "test_the_course_as_first_released_still_builds",
    "test_doctests_for_either_numpy_pass_a_right_answer_and_no_other",
    "test_killing_a_worker_in_mid_batch_changes_no_grade",
    "test_pages_are_the_same_from_the_workers_and_none_is_lost_with_them",
    "test_hidden_cases_reject_a_sample_of_mutants",
    "test_cases_depend_only_on_the_seed_and_names",
    "test_otter_check_works_on_the_kit",
    "test_the_demo_prints_links_to_a_term_under_way",
    "test_a_second_demo_keeps_marks_and_files",
    "test_the_marker_sees_the_text_and_the_picture_and_opens_the_pdf",
    "test_the_build_says_when_a_group_has_no_spares",
]
SLOW_FILES = ["test_jupyterlab.py"]


def is_thorough(item):
    return item.path.name in SLOW_FILES or any(re.match(pattern, item.name) for pattern in REPEATS + SLOW)
