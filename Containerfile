# A Linux to grade in, for macOS and Windows. docs/security.md has the commands.
FROM python:3.15-slim
RUN apt-get update && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*
COPY install.py pyproject.toml constraints.txt README.md LICENSE /source/
COPY trainlab /source/trainlab
COPY solutions /source/solutions
COPY autograder /source/autograder
COPY lessons /source/lessons
COPY notebooks /source/notebooks
COPY datasets /source/datasets
COPY docs /source/docs
RUN PIP_NO_CACHE_DIR=1 UV_NO_CACHE=1 python /source/install.py
WORKDIR /course
ENV PATH=/source/.venv/bin:$PATH
# Some downloads give times with no zone. A container would read them as UTC, so the course must name one.
ENTRYPOINT ["sh", "-c", "if [ -f course.toml ] && ! grep -q '^[[:space:]]*time_zone' course.toml; then echo 'Set time_zone in course.toml first: a container does not know yours.' >&2; exit 2; fi; exec autograder \"$@\"", "sh"]
