"""Writes a modern Hopfield step as equations: similarities, softmax and weighted mean."""

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.memories.kernels.profiles import Signed
from bamstudio.memories.networks.arithmetic.lines import SUM
from bamstudio.memories.networks.arithmetic.numbers import Numbers, Term, lone, setting
from bamstudio.memories.networks.arithmetic.patterns import PatternLines, signed_sum
from bamstudio.memories.surfaces.attention import similarities


class AttentionLines(PatternLines):
    def write(self) -> None:
        step, writer = self.step, self.writer
        self.layer = self.memory.layers["x"]
        self.beta = setting("β", self.layer.beta)
        found = similarities(self.layer.similarity, self.layer.vectors, step.given[None])
        writer.favour("pair", found[0])
        if not step.frame:
            self.cue()
        stored, is_dot = self.patterns("x", "from"), self.layer.similarity == "dot"
        recipe = SUM if is_dot else ""
        likeness = writer.vector("m", "pair", found, stored, self.given, recipe=recipe)
        named, row = self.named(stored), self.given.T
        terms: tuple[Term, ...] = {
            "dot": (named, self.given),
            "euclidean": ("−½", "‖", named, "−", row, "‖²"),
            "manhattan": ("−", "‖", named, "−", row, "‖₁"),
        }.get(self.layer.similarity, ("sim", "(", named, ",", row, ")"))
        terms = (self.named(likeness),) if stored.is_cut(1) else (*terms, "=", likeness)
        note = f"How alike the state is to each stored pattern.{self.strongest()}"
        if np.isnan(step.given).any():
            note += " Unknown units are left out."
        formula = self.memory.formula()[1].removeprefix("sim = ").replace("x", "xᵢ")
        self.add("Similarity", note, "mᵢ", "=", formula, "=", *terms)
        kernels, shown = self._kernel("Kernel", "", found, likeness)
        new = self.given
        if step.frame:
            new = self.mean(kernels, "k / Σ kᵢ", shown)
        if not self.memory.has_energy or np.isnan(step.after).any():
            which = "Part of a state" if self.memory.has_energy else "This similarity"
            self.add("Energy", f"{which} has no energy.")
            return
        if step.frame:
            found = similarities(self.layer.similarity, self.layer.vectors, step.after[None])
            likeness = writer.vector("m′", "pair", found, self.patterns("x", "to"), new)
            kernels, shown = self._kernel("New kernel", "′", found, likeness)
        self._energy(kernels, shown, new, is_dot)

    def _kernel(
        self, label: str, prime: str, found: Array, likeness: Numbers
    ) -> tuple[Signed, Numbers]:
        kernels = np.ones(found.shape), self.layer.beta * found
        shown = self.writer.vector(f"k{prime}", "pair", kernels, self.beta, likeness)
        terms = "exp", "(", self.beta, "·", likeness, ")", "=", shown
        self.add(label, "", f"k{prime}ᵢ", "=", f"exp(βm{prime}ᵢ)", "=", *terms)
        return kernels, shown

    def _energy(self, kernels: Signed, shown: Numbers, state: Numbers, is_dot: bool) -> None:
        signs, logs = signed_sum(kernels)
        total = lone(f"Σ{shown.name}", (signs, logs), shown, recipe=SUM)
        square = self.step.after @ self.step.after
        length = lone(f"{state.name}·{state.name}", square, state, state, recipe=SUM)
        value = is_dot * square / 2 - logs[0] / self.layer.beta
        formula, sources = f"− ln(Σ {shown.name}ᵢ)/β", [total, self.beta]
        terms: list[Term] = ["− ln", "(", total, ")", "/", self.beta]
        if is_dot:
            formula, terms = f"½ {length.name} {formula}", ["½ ·", length, *terms]
            sources.append(length)
        energy = lone("E", value, *sources)
        self.add("Energy", "", "E", "=", formula, "=", *terms, "=", energy)
