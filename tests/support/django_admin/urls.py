from django.contrib import admin
from django.urls import path

from support.django_admin.models import Invoice

admin.site.register(
    Invoice,
    list_display=["number", "supplier", "amount", "due", "paid"],
    list_filter=["supplier", "paid"],
    search_fields=["number"],
)
urlpatterns = [path("admin/", admin.site.urls)]
