# Each target first sets up .venv. To use an environment of your own: make test PYTHON=python
PYTHON ?= .venv/bin/python
VERSION := $(shell python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')
READY = .venv/lib/python$(VERSION)/ready
ENVIRONMENT = $(if $(filter .venv/%,$(PYTHON)),$(READY))
RUNS ?= 100

export OPENBLAS_NUM_THREADS = 1
export OMP_NUM_THREADS = 1
export MKL_NUM_THREADS = 1
export VECLIB_MAXIMUM_THREADS = 1

.PHONY: validate test lint reproduce calibrate mutation bench golden wheel-test

validate: $(ENVIRONMENT)  # the papers' claims; ONLY='flows smoothness' picks groups; FULL=1 prints all
	@$(PYTHON) -m validation $(ONLY) $(if $(FULL),--full)

test: $(ENVIRONMENT)
	$(PYTHON) -m pytest -q

lint: $(ENVIRONMENT)
	$(PYTHON) -m pip install -q ruff mypy
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check -q .
	$(PYTHON) -m mypy

reproduce: $(ENVIRONMENT)  # full-size ensembles; rewrites data/reproduce.json and its table
	$(PYTHON) -m validation.reproduce --runs $(RUNS) $(CASES)

calibrate: $(ENVIRONMENT)  # errors and coverage; OPTIONS='--method network --trials 20'
	$(PYTHON) -m validation.calibration $(OPTIONS)

mutation: $(ENVIRONMENT)  # the share of planted mistakes that the golden vectors catch
	$(PYTHON) -m validation.mutation.mutants
	$(PYTHON) -m validation.mutation.mutants --precision single

bench: $(ENVIRONMENT)  # ONLY='training' picks groups
	$(PYTHON) -m validation.bench $(ONLY)

golden: $(ENVIRONMENT)  # rewrites data/golden
	$(PYTHON) -m refcft.golden.build

wheel-test: $(ENVIRONMENT)  # every verb, installed from a wheel and from git, in another folder
	$(PYTHON) -m validation.installed

# An environment that another version of Python made is cleared first.
$(READY): setup.cfg
	$(if $(filter 2.% $(addprefix 3.,0 1 2 3 4 5 6 7 8 9),$(or $(VERSION),2.0)),\
	  $(error refcft needs Python 3.10 or later, and python3 is $(or $(VERSION),missing)))
	python3 -m venv $(if $(wildcard $(@D)),,--clear) .venv
	.venv/bin/python -m pip install -q -e '.[test]'
	mkdir -p $(@D) && touch $@
