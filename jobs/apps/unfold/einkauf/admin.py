"""The admin pages, in Unfold's stock layout with tabs."""

from django.contrib import admin
from unfold.admin import ModelAdmin

from .models import Buyer, Supplier


@admin.register(Buyer)
class BuyerAdmin(ModelAdmin):
    search_fields = ("name",)


@admin.register(Supplier)
class SupplierAdmin(ModelAdmin):
    list_display = ("number", "name", "buyer", "terms", "approved")
    list_per_page = 10
    search_fields = ("number", "name")
    autocomplete_fields = ("buyer",)
    fieldsets = (
        ("Stammdaten", {"classes": ["tab"], "fields": ["number", "name", "buyer", "approved"]}),
        ("Konditionen", {"classes": ["tab"], "fields": ["terms", "discount", "remark"]}),
    )
