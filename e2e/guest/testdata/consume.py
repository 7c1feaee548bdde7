"""Feeds user data to cloud-init's own handlers, and prints what a guest would then do.

It runs inside the guest image's files. Standard input is the user data; the output is JSON.
"""
import json
import logging
import os
import sys
import tempfile

from cloudinit import helpers, stages, util
from cloudinit.config.schema import get_schema, validate_cloudconfig_schema
from cloudinit.sources import DataSourceNone

warnings = []


class Collect(logging.Handler):
    def emit(self, record):
        warnings.append(record.getMessage())


logging.getLogger().addHandler(Collect(logging.WARNING))

with tempfile.TemporaryDirectory() as folder:
    init = stages.Init()
    init._cfg = {"system_info": {"distro": "debian", "paths": {"cloud_dir": folder, "run_dir": folder}}}
    source = DataSourceNone.DataSourceNone({}, init.distro, helpers.Paths({"cloud_dir": folder}))
    source.userdata_raw = sys.stdin.buffer.read()
    init.datasource = source
    init._paths = None
    paths = init.paths
    util.write_file(paths.get_runpath("instance_data_sensitive"), json.dumps({"v1": {"local_hostname": "guest"}}))
    init._consume_userdata()

    config = util.read_conf(paths.get_ipath("cloud_config"))
    try:
        validate_cloudconfig_schema(config, get_schema(), strict=True, log_deprecations=False)
    except ValueError as error:
        warnings.append(str(error))

    # What the runcmd module does.
    scripts = paths.get_ipath_cur("scripts")
    if config.get("runcmd"):
        util.write_file(os.path.join(scripts, "runcmd"), util.shellify(config["runcmd"]))

    def contents(path):
        names = sorted(os.listdir(path)) if os.path.isdir(path) else []
        return [util.load_file(os.path.join(path, name)) for name in names]

    json.dump({"config": config, "scripts": contents(scripts), "boothooks": contents(paths.get_ipath("boothooks")), "warnings": warnings}, sys.stdout)
