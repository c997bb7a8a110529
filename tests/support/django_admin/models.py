from django.db import models

from support.django_admin import SUPPLIERS


class Invoice(models.Model):
    number = models.CharField(max_length=40)
    supplier = models.CharField(max_length=40, choices=[(name, name) for name in SUPPLIERS])
    amount = models.DecimalField(max_digits=10, decimal_places=2)
    due = models.DateField()
    notes = models.TextField(blank=True)
    paid = models.BooleanField(default=False)

    def __str__(self):
        return self.number
