"""Making nbgrader's export and feedback follow the record, without touching nbgrader_config.py.

nbgrader also reads an nbgrader_config.json beside that file. Our settings go there, except those
that the instructor has set.
"""

import json

from traitlets.config import Config

from autograder.authoring import releasing
from autograder.course.folder import CONFIG_FILE, Course
from trainlab.files import write_atomically

PLUGINS = "autograder.reporting.nbgrader_plugins"
SETTINGS: dict[str, dict[str, object]] = {
    "ExportApp": {"plugin_class": f"{PLUGINS}.Export"},
    "GenerateFeedback": {"exporter_class": f"{PLUGINS}.Feedback"},
    "ExchangeFactory": {"release_feedback": f"{PLUGINS}.ReleaseFeedback"},
    "GenerateAssignment": {
        "preprocessors": [f"{step.__module__}.{step.__name__}" for step in releasing.STEPS]
    },
}


def uses_our_grader(config: Config) -> bool:
    return "autograder.course.hook.Grade" in repr(config.Autograde.get("sanitize_preprocessors"))


def write(course: Course) -> None:
    path, theirs = (course.root / CONFIG_FILE).with_suffix(".json"), course.own_config()
    before = json.loads(path.read_bytes()) if path.exists() else {}
    after = {section: dict(v) if isinstance(v, dict) else v for section, v in before.items()}
    for section, settings in SETTINGS.items():
        for key, value in settings.items():
            present = after.setdefault(section, {}).get(key)
            if present is None or "autograder." in repr(present):
                after[section].pop(key, None)
                if uses_our_grader(theirs) and key not in theirs[section]:
                    after[section][key] = value
    if (after := {section: v for section, v in after.items() if v != {}}) != before:
        write_atomically(path, json.dumps(after, indent=1) + "\n")
