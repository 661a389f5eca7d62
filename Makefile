PYTHON ?= python3
VENV := $(CURDIR)/.venv
PREFIX := $(CURDIR)/install/pano_stereo_depth

# The venv holds a ROS of its own, which a sourced distribution must not mix with.
unexport PYTHONPATH LD_LIBRARY_PATH COLCON_PREFIX_PATH
export PATH := $(VENV)/bin:$(PATH)
export AMENT_PREFIX_PATH := $(VENV)
export CMAKE_PREFIX_PATH := $(VENV)
BUILT := AMENT_PREFIX_PATH="$(PREFIX):$(VENV)"

.PHONY: demo test lint build docs stand-ins
.NOTPARALLEL:

demo: build
	$(BUILT) psdepth demo -o out/demo

# UPSTREAM is a folder with ROS's launch, message_filters and the like: see docs/development.md.
test: lint build
	$(BUILT) PYTHONPATH="$(UPSTREAM)" pytest $(TESTS)

lint: .venv/test.installed
	ruff check . scripts/*
	ruff format --check .
	mypy

build: .venv/demo.installed
	colcon --log-base build/log --log-level error build --paths . requirements/tf2_msgs --cmake-args -Wno-dev -DCMAKE_BUILD_TYPE=Release "-DPython3_EXECUTABLE=$(VENV)/bin/python"
	python scripts/fit_ros_wheels.py "$(PREFIX)" install/tf2_msgs

# Not part of `make test`: see docs/install.md.
stand-ins: .venv/test.installed
	python test/install/stand_ins.py --upstream "$(UPSTREAM)" $(STAND_INS)

docs: .venv/test.installed
	python -m depth_tools.reports.reference

.venv/%.installed: requirements/*.txt pyproject.toml setup.py scripts/fit_ros_wheels.py
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -r requirements/$*.txt
	.venv/bin/python scripts/fit_ros_wheels.py
	touch $@
