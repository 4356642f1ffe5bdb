from bamstudio.gui.workspace import Workspace


class MalWorkspace(Workspace):
    def refresh(self, project: object) -> None:
        pass
