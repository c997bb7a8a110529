"""A purchasing department's supplier master data, with German labels."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models


class Buyer(models.Model):
    name = models.CharField("Name", max_length=80)

    class Meta:
        ordering = ("id",)
        verbose_name = verbose_name_plural = "Einkäufer"

    def __str__(self):
        return self.name


class Supplier(models.Model):
    TERMS = (("pre", "Vorkasse"), ("n14", "14 Tage netto"), ("n30", "30 Tage netto"), ("n60", "60 Tage netto"))

    number = models.CharField("Nummer", max_length=12, unique=True)
    name = models.CharField("Firma", max_length=80)
    buyer = models.ForeignKey(Buyer, models.PROTECT, verbose_name="Einkäufer")
    terms = models.CharField("Zahlungsziel", max_length=3, choices=TERMS)
    discount = models.IntegerField("Rabatt in %", validators=[MinValueValidator(0), MaxValueValidator(40)])
    approved = models.BooleanField("Für Bestellungen freigegeben")
    remark = models.TextField("Bemerkung", blank=True)

    class Meta:
        ordering = ("name",)
        verbose_name = "Lieferant"
        verbose_name_plural = "Lieferanten"

    def __str__(self):
        return f"{self.number} {self.name}"
