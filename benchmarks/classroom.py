"""Measure the memory of many kernels on one server, and of one kernel in a long session.

python benchmarks/classroom.py [STUDENTS]
"""

import json
import sys
import tempfile
import urllib.request
from pathlib import Path
from typing import Any

import nbformat
import psutil
from jupyter_client import BlockingKernelClient
from timing import print_header, print_row

sys.path.append(str(Path(__file__).resolve().parents[1] / "tools"))
from lab import server


def start_kernel(server_info: dict[str, Any], directory: Path) -> BlockingKernelClient:
    headers = {"Authorization": f"token {server_info['token']}"}
    request = urllib.request.Request(f"{server_info['url']}api/kernels", b"{}", headers)
    with urllib.request.urlopen(request) as response:
        name = f"kernel-{json.load(response)['id']}.json"
    client = BlockingKernelClient(connection_file=str(directory / ".jupyter" / name))
    client.load_connection_file()
    client.start_channels()
    client.wait_for_ready(120)
    return client


def execute_code(client: BlockingKernelClient, code: str, **expressions: str) -> dict[str, Any]:
    options = {"timeout": 600, "output_hook": lambda _: None, "user_expressions": expressions}
    reply = client.execute_interactive(code, **options)["content"]
    if reply["status"] != "ok":
        raise RuntimeError(f"{reply['evalue']} in:\n{code}")
    return reply["user_expressions"]


def get_kernel_process(client: BlockingKernelClient) -> psutil.Process:
    results = execute_code(client, "import os", pid="os.getpid()")
    return psutil.Process(int(results["pid"]["data"]["text/plain"]))


def main(student_count: int) -> None:
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        server(Path(temporary_directory)) as server_info,
    ):
        directory = Path(temporary_directory)
        notebook = nbformat.read(next(directory.glob("teaching/*.ipynb")), as_version=4)
        clients = [start_kernel(server_info, directory) for _ in range(student_count)]
        for cell in notebook.cells:
            if cell.cell_type == "code":
                for client in clients:
                    execute_code(client, cell.source)
        memory = [get_kernel_process(client).memory_full_info() for client in clients]
        print_header(f"The class notebook in {student_count} kernels", "MB")
        print_row("each kernel alone (resident)", f"{max(m.rss for m in memory) / 1e6:.0f}")
        print_row(
            "each, sharing libraries (proportional)", f"{max(m.pss for m in memory) / 1e6:.0f}"
        )
        print_row("the server", f"{psutil.Process(server_info['pid']).memory_info().rss / 1e6:.0f}")

        client = clients[0]
        kernel = get_kernel_process(client)
        execute_code(
            client, "import fuzzynb as fz; import numpy as np; explorer = fz.FusionExplorer()"
        )
        slider_code = "for q in np.linspace(1.5, 3, 250): explorer.controls['q'].value = q"
        print_header("One kernel, MB", "Start", "25%", "50%", "75%", "End")
        for name, code, repeat_count in (
            ("1,000 slider moves", slider_code, 1),
            ("a cell run 100 times", "fz.FusionExplorer()", 25),
        ):
            rss_samples = [kernel.memory_info().rss]
            for _ in range(4):
                for _ in range(repeat_count):
                    execute_code(client, code)
                rss_samples.append(kernel.memory_info().rss)
            print_row(name, *(f"{rss / 1e6:.0f}" for rss in rss_samples))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
