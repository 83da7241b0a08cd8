"""Run a notebook in a kernel of its own."""

from nbclient import NotebookClient
from nbclient.output_widget import OutputWidget


class QuietOutput(OutputWidget):
    """Collects what a slider shows, but does not send it back to the kernel.

    Sending can make nbclient miss the cell's reply until the timeout (jupyter/nbclient#312).
    """

    def sync_state(self):
        pass


def execute(notebook, folder):
    client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}})
    client.widget_registry["@jupyter-widgets/output"]["OutputModel"] = QuietOutput
    client.execute()
