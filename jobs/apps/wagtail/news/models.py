from django.db import models
from modelcluster.contrib.taggit import ClusterTaggableManager
from modelcluster.fields import ParentalKey
from taggit.models import TaggedItemBase
from wagtail.fields import RichTextField
from wagtail.models import Page
from wagtail.search import index
from wagtail.snippets.models import register_snippet


@register_snippet
class Department(index.Indexed, models.Model):
    name = models.CharField(max_length=80)
    search_fields = (index.SearchField("name"), index.AutocompleteField("name"))

    def __str__(self):
        return self.name


class NoticeBoard(Page):
    subpage_types = ("news.Notice",)
    preview_modes = ()


class NoticeTag(TaggedItemBase):
    content_object = ParentalKey("news.Notice", related_name="tagged_items", on_delete=models.CASCADE)


class Notice(Page):
    effective_date = models.DateField()
    department = models.ForeignKey(Department, null=True, on_delete=models.PROTECT, related_name="+")
    tags = ClusterTaggableManager(through=NoticeTag, blank=True)
    body = RichTextField(blank=True)

    content_panels = (*Page.content_panels, "effective_date", "department", "tags", "body")
    subpage_types = ()
    preview_modes = ()
