"""The manual's model of metal and plastic as a Mitsuba plug-in, written apart from the kernels."""

from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np

mi.set_variant("llvm_ad_rgb")

VIEWS, PLASTIC_REFLECTANCE = 128, 0.04


def gloss(view: Any, light: Any, alpha: float) -> tuple[Any, Any]:
    """White GGX with correlated shadowing, times the light's cosine; and Schlick's weight."""
    facet = dr.normalize(view + light)
    ggx = mi.MicrofacetDistribution(mi.MicrofacetType.GGX, alpha)
    shadowing = dr.rcp(sum(dr.rcp(ggx.smith_g1(way, facet)) for way in (view, light)) - 1)
    grazing = dr.clip(1 - dr.dot(view, facet), 0, 1) ** 5
    return ggx.eval(facet) * shadowing / (4 * view.z), grazing


def albedos(alpha: float) -> Any:
    """By the view's cosine: what white gloss reflects, and how much of that Schlick weighs."""
    steps, cosines = ((np.arange(count) + 0.5) / count for count in (256, VIEWS))
    cosine, u, v = (mi.Float(a.ravel()) for a in np.meshgrid(cosines, steps, steps, indexing="ij"))
    view = mi.Vector3f(dr.sqrt(1 - cosine**2), 0, cosine)
    ggx = mi.MicrofacetDistribution(mi.MicrofacetType.GGX, alpha)
    facet, density = ggx.sample(view, mi.Point2f(u, v))
    light = mi.reflect(view, facet)
    white, grazing = gloss(view, light, alpha)
    weight = dr.select(light.z > 0, white * 4 * dr.dot(view, facet) / density, 0)
    means = [np.array(each).reshape(VIEWS, -1).mean(axis=1) for each in (weight, weight * grazing)]
    return mi.Texture1f(mi.TensorXf(np.stack(means, axis=1)))


class Layered(mi.BSDF):  # type: ignore[misc]
    """Disney's material gives the directions and their density, which does not bias the mean."""

    def __init__(self, properties: Any) -> None:
        super().__init__(properties)
        self.guide, self.base = properties["guide"], mi.Color3f(properties["base"])
        self.alpha, self.metal = properties["roughness"] ** 2, properties["metallic"]
        self.albedos = albedos(self.alpha)
        self.m_flags = self.guide.flags()
        self.m_components = [self.m_flags]

    def eval(self, _context: Any, hit: Any, light: Any, active: Any = True) -> Any:
        white, grazing = gloss(hit.wi, light, self.alpha)
        kept, kept_grazing = self.albedos.eval(mi.Point1f(hit.wi.z))

        def layer(head_on: Any) -> tuple[Any, Any]:
            gain = 1 + head_on * (1 / kept - 1)
            albedo = head_on * (kept - kept_grazing) + kept_grazing
            return gain * dr.lerp(head_on, 1, grazing) * white, gain * albedo

        metal, _ = layer(self.base)
        varnish, reflected = layer(PLASTIC_REFLECTANCE)
        plastic = varnish + self.base * (1 - reflected) * light.z / dr.pi
        is_lit = active & (hit.wi.z > 0) & (light.z > 0)
        return dr.select(is_lit, dr.lerp(plastic, metal, self.metal), 0)

    def pdf(self, context: Any, hit: Any, light: Any, active: Any = True) -> Any:
        return self.guide.pdf(context, hit, light, active)

    def sample(self, context: Any, hit: Any, lobe: Any, point: Any, active: Any = True) -> Any:
        chosen, weight = self.guide.sample(context, hit, lobe, point, active)
        value = self.eval(context, hit, chosen.wo, active)
        return chosen, dr.select((chosen.pdf > 0) & (dr.max(weight) > 0), value / chosen.pdf, 0)


mi.register_bsdf("layered", Layered)
