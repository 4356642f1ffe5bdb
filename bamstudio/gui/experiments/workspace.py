from bamstudio.gui.workspace import Workspace


class ExperimentsWorkspace(Workspace):
    def refresh(self, project: object) -> None:
        pass
