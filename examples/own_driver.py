"""A driver of your own: a kiosk that is painted in memory. One run is recorded on it, and then replayed for more rows.

A script stands in for the model. Replay matches images here, so it needs the extra `vision`.
"""

import asyncio
import io

from PIL import Image, ImageDraw, ImageFont

from handrail import Agent, Effects, Frame, Observation, Size, actions, compile_run, replay
from handrail.testing import Act, Emulator, Say


class Kiosk:
    size = Size(480, 320)

    def __init__(self) -> None:
        self.guests: list[str] = []
        self._typed = self._message = ""

    async def describe(self, action: actions.Action) -> None:
        """A kiosk shows only pixels, so it cannot say which control an action would hit."""

    async def perform(self, action: actions.Action) -> None:
        if isinstance(action, actions.Type):
            self._typed, self._message = self._typed + action.text, ""
        elif isinstance(action, actions.Click) and 120 < action.x < 220 and 130 < action.y < 170:
            self.guests.append(self._typed)
            self._typed, self._message = "", "The guest is signed in"

    async def settle(self, before: actions.Action | None = None) -> Effects:
        return Effects()  # it reacts at once, so there is nothing to wait for

    async def observe(self) -> Observation:
        image, png = Image.new("RGB", self.size, "white"), io.BytesIO()
        draw, font = ImageDraw.Draw(image), ImageFont.load_default(18)
        draw.rectangle((120, 50, 380, 90), outline="black")
        draw.rectangle((120, 130, 220, 170), fill="silver")
        texts = {(50, 60): "Guest", (128, 60): self._typed, (140, 140): "Sign in", (50, 230): self._message}
        for place, text in texts.items():
            draw.text(place, text, "black", font)
        image.save(png, "png")
        return Observation(Frame(png.getvalue()), location="Kiosk")


async def main() -> None:
    kiosk = Kiosk()
    sign_in = Act(actions.Click(x=250, y=70), actions.Type(text="Ada"), actions.Click(x=170, y=150))
    with Emulator([sign_in, Say("Signed in.")]) as api:
        recorded = await Agent(kiosk, approve="routine", **api.options).run("Sign in {{guest}}", {"guest": "Ada"})
    script = recorded.run_dir / "sign_in.yaml"
    compile_run(recorded.run_dir, script)
    batch = await replay(script, data=[{"guest": "Grace"}, {"guest": "Edsger"}], driver=kiosk)
    print(batch.status, kiosk.guests)


asyncio.run(main())
