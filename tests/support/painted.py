"""A user's own driver with only the five required members: a form that is painted in memory."""

import io

from PIL import Image, ImageDraw, ImageFont

from handrail_drivers.actions import Click, Type
from handrail_drivers.protocol import Effects, Frame, Observation
from handrail_drivers.values import Size

NAME, SAVE = Click(x=250, y=70), Click(x=160, y=150)


class PaintedForm:
    size = Size(480, 320)

    def __init__(self, saved=None):
        self.saved = [] if saved is None else saved
        self.text = self.message = ""

    async def describe(self, action):
        return None

    async def perform(self, action):
        if isinstance(action, Type):
            self.text, self.message = self.text + action.text, ""
        elif isinstance(action, Click) and 120 < action.x < 200 and 130 < action.y < 170:
            self.saved.append(self.text)
            self.text, self.message = "", "The guest was saved"

    async def settle(self, before=None):
        return Effects()

    async def observe(self):
        image = Image.new("RGB", self.size, "white")
        draw, font = ImageDraw.Draw(image), ImageFont.load_default(18)
        draw.rectangle((120, 50, 380, 90), outline="black")
        draw.rectangle((120, 130, 200, 170), fill="silver")
        for place, words in {
            (50, 60): "Guest",
            (128, 60): self.text,
            (140, 140): "Save",
            (50, 230): self.message,
        }.items():
            draw.text(place, words, "black", font)
        encoded = io.BytesIO()
        image.save(encoded, "png")
        return Observation(Frame(encoded.getvalue()))
