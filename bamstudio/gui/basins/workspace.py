from bamstudio.gui.workspace import Workspace


class BasinsWorkspace(Workspace):
    def refresh(self, project: object) -> None:
        pass
